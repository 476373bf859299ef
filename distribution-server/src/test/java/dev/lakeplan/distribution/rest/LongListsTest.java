package dev.lakeplan.distribution.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.testing.Http;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.IntToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plans in JSON for an IN list of 10,000 values. */
class LongListsTest {

  private static final int FILES = 1_200;
  private static final NavigableSet<Long> VALUES =
      new Random(1)
          .longs(1_000_000, 2_000_000)
          .distinct()
          .limit(10_000)
          .boxed()
          .collect(Collectors.toCollection(TreeSet::new));

  @TempDir private Path folder;

  /** Plans a table whose file i has the ids from least(i) up to so many more. */
  private List<Http.Answer> pages(IntToLongFunction least, long width, UnaryOperator<Http> client) {
    try (TestServer server = new TestServer(folder, Map.of())) {
      Table table = Fixtures.table(server.warehouse(), "t", 2);
      AppendFiles append = table.newFastAppend();
      for (int i = 0; i < FILES; i++) {
        long from = least.applyAsLong(i);
        append.appendFile(
            DataFiles.builder(table.spec())
                .copy(Fixtures.dataFile(table, i))
                .withMetrics(
                    new Metrics(10L, null, null, null, null, bound(from), bound(from + width)))
                .build());
      }
      append.commit();
      Http http = client.apply(server.http());
      List<Http.Answer> pages = new ArrayList<>();
      pages.add(
          http.post(
              Fixtures.path(table) + "/plan",
              "{'filter': {'type': 'in', 'term': 'id', 'values': %s}}",
              VALUES));
      pages
          .get(0)
          .ok()
          .path("plan-tasks")
          .forEach(token -> pages.add(Fixtures.fetch(http, table, token.asText())));
      return pages;
    }
  }

  private static Map<Integer, ByteBuffer> bound(long id) {
    return Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), id));
  }

  @Test
  void aResidualHasExactlyTheValuesWithinItsFilesBounds() {
    List<Long> sorted = List.copyOf(VALUES);
    IntToLongFunction least = file -> sorted.get(file * 8) - file % 2;
    List<Http.Answer> pages = pages(least, 500, UnaryOperator.identity());
    List<JsonNode> tasks =
        pages.stream().flatMap(page -> page.ok().get("file-scan-tasks").valueStream()).toList();
    assertThat(pages).hasSize(2);
    assertThat(tasks).hasSize(FILES);
    for (JsonNode task : tasks) {
      long from = least.applyAsLong(Fixtures.id(task));
      assertThat(task.at("/residual-filter/values"))
          .map(JsonNode::asLong)
          .containsExactlyElementsOf(VALUES.subSet(from, true, from + 500, true));
    }
  }

  @Test
  void whereNothingCanBeCutThePagesAreSmaller() {
    List<Http.Answer> pages = pages(file -> 0, 9_000_000, UnaryOperator.identity());
    assertThat(pages).allMatch(page -> page.text().length() < 7 << 20);
    assertThat(pages.stream().flatMap(page -> Fixtures.ids(page.ok()).stream()))
        .containsExactlyElementsOf(Fixtures.range(0, FILES));
  }
}
