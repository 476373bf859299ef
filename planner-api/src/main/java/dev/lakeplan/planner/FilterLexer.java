package dev.lakeplan.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits the text of a filter into tokens. */
final class FilterLexer {
  enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    SYMBOL,
    END
  }

  record Token(Kind kind, String text, int offset) {
    /** Whether this is the given keyword or symbol. */
    boolean is(String expected) {
      return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(expected);
    }
  }

  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?");
  private static final Pattern DATE_OR_TIME =
      Pattern.compile("\\d{4}-\\d\\d?-\\d\\d?|\\d\\d?:\\d\\d(:\\d\\d)?");
  private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");
  private static final Pattern SYMBOL = Pattern.compile("<=|>=|<>|!=|==|[<>=(),.]");

  private final String text;
  private int offset;

  private FilterLexer(String text) {
    this.text = text;
  }

  static List<Token> tokens(String text) {
    FilterLexer lexer = new FilterLexer(text);
    List<Token> tokens = new ArrayList<>();
    Token token;
    do {
      token = lexer.next();
      tokens.add(token);
    } while (token.kind() != Kind.END);
    return tokens;
  }

  private Token next() {
    while (offset < text.length() && Character.isWhitespace(text.charAt(offset))) {
      offset++;
    }
    if (offset == text.length()) {
      return new Token(Kind.END, "", offset);
    }
    char first = text.charAt(offset);
    if (first == '\'') {
      return quoted(Kind.STRING, first);
    }
    if (first == '"' || first == '`') {
      return quoted(Kind.QUOTED_NAME, first);
    }
    Optional<Token> bare = match(Kind.STRING, DATE_OR_TIME);
    if (bare.isPresent()) {
      throw Filter.mistakeAt(
          text,
          bare.get().offset(),
          "put a date or a time in single quotes, as in '" + bare.get().text() + "'");
    }
    return match(Kind.NUMBER, NUMBER)
        .or(() -> match(Kind.WORD, WORD))
        .or(() -> match(Kind.SYMBOL, SYMBOL))
        .orElseThrow(
            () ->
                Filter.mistakeAt(
                    text,
                    offset,
                    "unexpected character '" + Character.toString(text.codePointAt(offset)) + "'"));
  }

  private Optional<Token> match(Kind kind, Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(offset, text.length());
    if (!matcher.lookingAt()) {
      return Optional.empty();
    }
    offset = matcher.end();
    return Optional.of(new Token(kind, matcher.group(), matcher.start()));
  }

  /** As in SQL, a doubled quote stands for the quote itself. */
  private Token quoted(Kind kind, char quote) {
    int start = offset;
    StringBuilder value = new StringBuilder();
    while (true) {
      int end = text.indexOf(quote, offset + 1);
      if (end < 0) {
        throw Filter.mistakeAt(text, start, "this quote is never closed");
      }
      value.append(text, offset + 1, end);
      offset = end + 1;
      if (offset == text.length() || text.charAt(offset) != quote) {
        return new Token(kind, value.toString(), start);
      }
      value.append(quote);
    }
  }
}
