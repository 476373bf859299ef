package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.testing.Http;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** One command, run in this process. */
record Run(int exitCode, String out, String err) {
  static Run of(String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int exitCode = new Cli(Map.of(), out, new PrintStream(err, true, UTF_8)).run(arguments);
    return new Run(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }

  static Run in(Path warehouse, String... arguments) {
    return of(
        Stream.concat(Stream.of(arguments), Stream.of("--warehouse", warehouse.toString()))
            .toArray(String[]::new));
  }

  String text() {
    assertThat(exitCode).as(err).isZero();
    return out;
  }

  JsonNode json() {
    return Http.parse(text());
  }

  void assertFailure(int code, String... messageParts) {
    assertThat(exitCode).as(err).isEqualTo(code);
    assertThat(out).isEmpty();
    assertThat(err)
        .startsWith("lakeplan: ")
        .contains(messageParts)
        .doesNotContain("\tat ", "Exception");
  }
}
