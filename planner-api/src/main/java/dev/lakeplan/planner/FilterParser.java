package dev.lakeplan.planner;

import dev.lakeplan.planner.FilterLexer.Kind;
import dev.lakeplan.planner.FilterLexer.Token;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.transforms.Transforms;

/** A recursive-descent parser of the syntax that {@link Filter#parse} describes. */
final class FilterParser {
  private static final int MAX_NESTING = 200;
  private static final Map<String, Operation> COMPARISONS =
      Map.of(
          "=", Operation.EQ,
          "==", Operation.EQ,
          "!=", Operation.NOT_EQ,
          "<>", Operation.NOT_EQ,
          "<", Operation.LT,
          "<=", Operation.LT_EQ,
          ">", Operation.GT,
          ">=", Operation.GT_EQ);

  private final String text;
  private final List<Token> tokens;
  private final IdentityHashMap<Object, Integer> offsets = new IdentityHashMap<>();

  /** Where the literals start that the next predicate will take. */
  private final Deque<Integer> literalOffsets = new ArrayDeque<>();

  private int next;
  private int nesting;

  FilterParser(String text) {
    this.text = text;
    this.tokens = FilterLexer.tokens(text);
  }

  Filter parse() {
    Expression expression = disjunction();
    if (peek().kind() != Kind.END) {
      throw expected("AND, OR or the end of the filter");
    }
    return new Filter(expression, text, offsets);
  }

  private Expression disjunction() {
    Expression result = conjunction();
    while (accept("or")) {
      result = Expressions.or(result, conjunction());
    }
    return result;
  }

  private Expression conjunction() {
    Expression result = operand();
    while (accept("and")) {
      result = Expressions.and(result, operand());
    }
    return result;
  }

  private Expression operand() {
    if (++nesting > MAX_NESTING) {
      throw mistake(peek(), "parentheses and NOT nest more than " + MAX_NESTING + " deep");
    }
    Expression result;
    if (accept("not")) {
      result = Expressions.not(operand());
    } else if (accept("(")) {
      result = disjunction();
      expect(")");
    } else if (accept("true")) {
      result = Expressions.alwaysTrue();
    } else if (accept("false")) {
      result = Expressions.alwaysFalse();
    } else {
      result = predicate();
    }
    nesting--;
    return result;
  }

  private Expression predicate() {
    Token start = peek();
    UnboundTerm<Object> term = term();
    Operation comparison = peek().kind() == Kind.SYMBOL ? COMPARISONS.get(peek().text()) : null;
    if (comparison != null) {
      next++;
      return test(start, comparison, term, List.of(literal()));
    }
    boolean unary = accept("is");
    boolean negated = accept("not");
    Expression result = unary ? unaryTest(start, term) : keywordTest(start, term);
    return negated ? Expressions.not(result) : result;
  }

  private Expression unaryTest(Token start, UnboundTerm<Object> term) {
    if (accept("null")) {
      return at(start, Expressions.isNull(term));
    }
    if (accept("nan")) {
      return at(start, Expressions.isNaN(term));
    }
    throw expected("NULL or NAN");
  }

  private Expression keywordTest(Token start, UnboundTerm<Object> term) {
    if (accept("in")) {
      expect("(");
      List<Object> values = new ArrayList<>();
      do {
        values.add(literal());
      } while (accept(","));
      expect(")");
      return test(start, Operation.IN, term, values);
    }
    if (accept("between")) {
      Expression lower = test(start, Operation.GT_EQ, term, List.of(literal()));
      expect("and");
      return Expressions.and(lower, test(start, Operation.LT_EQ, term, List.of(literal())));
    }
    if (accept("like")) {
      return like(start, term);
    }
    throw expected("a comparison, IN, BETWEEN, LIKE or IS");
  }

  private Expression like(Token start, UnboundTerm<Object> term) {
    Token token = take(Kind.STRING, "a pattern such as 'abc%'");
    literalOffsets.add(token.offset());
    String pattern = token.text();
    StringBuilder prefix = new StringBuilder();
    for (int i = 0; i < pattern.length(); i++) {
      char c = pattern.charAt(i);
      if (c == '%' && i == pattern.length() - 1) {
        return test(start, Operation.STARTS_WITH, term, List.of(prefix.toString()));
      }
      if (c == '%' || c == '_') {
        throw mistake(
            token, "LIKE takes only a prefix, as in 'abc%'. Write \\_ or \\% for those characters");
      }
      prefix.append(c == '\\' && i + 1 < pattern.length() ? pattern.charAt(++i) : c);
    }
    return test(start, Operation.EQ, term, List.of(prefix.toString()));
  }

  private UnboundTerm<Object> term() {
    Token function = peek();
    if (function.kind() != Kind.WORD || !tokens.get(next + 1).is("(")) {
      return Expressions.ref(column());
    }
    next += 2;
    String name = function.text().toLowerCase(Locale.ROOT);
    UnboundTerm<Object> term =
        switch (name) {
          case "year", "month", "day", "hour" -> transform(column(), name);
          case "bucket", "truncate" -> {
            Token width = take(Kind.NUMBER, "a number first, as in " + name + "(16, column)");
            if (!width.text().matches("[1-9]\\d{0,8}")) {
              throw mistake(width, name + " needs a positive whole number");
            }
            expect(",");
            yield transform(column(), name + "[" + width.text() + "]");
          }
          default ->
              throw mistake(
                  function,
                  "unknown function '%s'. Known: year, month, day, hour, bucket, truncate"
                      .formatted(function.text()));
        };
    expect(")");
    return term;
  }

  @SuppressWarnings("unchecked") // Literals are checked against the term's type when it is bound.
  private static UnboundTerm<Object> transform(String column, String transform) {
    return (UnboundTerm<Object>) Expressions.transform(column, Transforms.fromString(transform));
  }

  private String column() {
    List<String> parts = new ArrayList<>();
    do {
      Kind kind = peek().kind() == Kind.QUOTED_NAME ? Kind.QUOTED_NAME : Kind.WORD;
      parts.add(take(kind, "a column name").text());
    } while (accept("."));
    return String.join(".", parts);
  }

  private Object literal() {
    Token token = peek();
    literalOffsets.add(token.offset());
    if (token.kind() == Kind.QUOTED_NAME) {
      throw mistake(
          token, "these quotes name a column. Put a value in single quotes, as in '2024-01-02'");
    }
    if (token.kind() == Kind.NUMBER) {
      next++;
      BigDecimal number = new BigDecimal(token.text());
      boolean isLong = number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE;
      return isLong ? (Object) number.longValue() : number;
    }
    if (accept("true") || accept("false")) {
      return token.is("true");
    }
    if (token.is("null")) {
      throw mistake(token, "nothing compares with NULL. Write IS NULL or IS NOT NULL");
    }
    // DATE '2024-01-02' and X'CAFE' mean what the bare string does: the column's type decides.
    if (Stream.of("date", "time", "timestamp", "timestamptz", "x").anyMatch(token::is)
        && tokens.get(next + 1).kind() == Kind.STRING) {
      next++;
    }
    return take(Kind.STRING, "a number, true, false or text in single quotes").text();
  }

  private Expression test(
      Token start, Operation op, UnboundTerm<Object> term, List<Object> values) {
    UnboundPredicate<Object> predicate = Expressions.predicate(op, term, values);
    predicate.literals().forEach(literal -> offsets.put(literal, literalOffsets.remove()));
    return at(start, predicate);
  }

  private Expression at(Token start, Expression predicate) {
    offsets.put(predicate, start.offset());
    return predicate;
  }

  private Token peek() {
    return tokens.get(next);
  }

  private boolean accept(String keyword) {
    boolean found = peek().is(keyword);
    if (found) {
      next++;
    }
    return found;
  }

  private void expect(String keyword) {
    if (!accept(keyword)) {
      throw expected("'" + keyword + "'");
    }
  }

  private Token take(Kind kind, String description) {
    if (peek().kind() != kind) {
      throw expected(description);
    }
    return tokens.get(next++);
  }

  private InvalidScanException expected(String description) {
    Token token = peek();
    String found = token.kind() == Kind.END ? "the filter ends" : "found '" + token.text() + "'";
    return mistake(token, "expected " + description + ", but " + found);
  }

  private InvalidScanException mistake(Token token, String problem) {
    return Filter.mistakeAt(text, token.offset(), problem);
  }
}
