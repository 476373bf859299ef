package dev.lakeplan.distribution.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import dev.lakeplan.distribution.server.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes one page of {@code index.html} and the files that it names. A browser sends no bearer token
 * for a script or a style sheet, so under access control it could fetch none.
 */
final class ConsolePage {
  private static final Pattern STYLE = Pattern.compile("<link rel=\"stylesheet\" href=\"(.+?)\">");
  private static final Pattern SCRIPT = Pattern.compile("<script src=\"(.+?)\"></script>");

  private String html = read("index.html");

  private ConsolePage() {}

  /** Only an upstream catalog can have several warehouses to choose from. */
  static Reply assemble(boolean offersWarehouses) {
    ConsolePage page = new ConsolePage();
    if (!offersWarehouses) {
      page.html = page.html.replace("<form id=\"warehouse\">", "<form id=\"warehouse\" hidden>");
    }
    String policy =
        String.join(
            "; ",
            "default-src 'none'",
            "style-src " + page.inline(STYLE, "style"),
            "script-src " + page.inline(SCRIPT, "script"),
            "connect-src 'self'",
            "img-src data:",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
            // With no policy to make trusted values, the browser refuses to parse a string as HTML.
            "require-trusted-types-for 'script'",
            "trusted-types 'none'");
    return new Reply.Whole(
        200,
        Map.of(
            "Content-Type", "text/html; charset=utf-8",
            "Content-Security-Policy", policy,
            "X-Content-Type-Options", "nosniff",
            "X-Frame-Options", "DENY",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store"),
        ByteBuffer.wrap(page.html.getBytes(UTF_8)));
  }

  /** Replaces each reference by its file, and returns the hashes that allow those. */
  private String inline(Pattern reference, String tag) {
    StringJoiner hashes = new StringJoiner(" ");
    html =
        reference
            .matcher(html)
            .replaceAll(
                found -> {
                  String source = read(found.group(1));
                  byte[] hash = Hashing.sha256().hashString(source, UTF_8).asBytes();
                  hashes.add("'sha256-" + Base64.getEncoder().encodeToString(hash) + "'");
                  return Matcher.quoteReplacement("<" + tag + ">" + source + "</" + tag + ">");
                });
    return hashes.toString();
  }

  private static String read(String name) {
    try {
      // A browser changes line ends before it hashes.
      return Resources.toString(Resources.getResource(ConsolePage.class, name), UTF_8)
          .replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the console's " + name, e);
    }
  }
}
