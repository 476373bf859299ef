package dev.lakeplan.distribution.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.testing.Http;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Many of Iceberg's own clients, with their default retries, commit to one table without a pause.
 */
class BusyTableTest {
  private static final int WRITERS = 16;
  private static final int APPENDS = 8;
  private static final TableIdentifier NAME = TableIdentifier.of("db", "busy");

  @TempDir Path folder;

  @Test
  void nearlyEveryAppendLandsAndNoneIsLostOrDoubled() throws Exception {
    // Fewer places than writers: those that wait for their turn must not hold any.
    try (TestServer server = new TestServer(folder, Map.of(Key.MAX_ACTIVE_REQUESTS, "4"))) {
      Table table = Fixtures.table(server.warehouse(), NAME.name(), 2);
      Queue<Integer> landed = new ConcurrentLinkedQueue<>();
      CyclicBarrier start = new CyclicBarrier(WRITERS);
      List<Callable<Void>> writers = new ArrayList<>();
      for (int writer = 0; writer < WRITERS; writer++) {
        int first = writer * APPENDS;
        writers.add(() -> write(server, start, first, landed));
      }

      ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
      try {
        for (Future<Void> writer : threads.invokeAll(writers)) {
          writer.get();
        }
      } finally {
        threads.shutdownNow();
      }

      assertThat(Fixtures.ids(server.http().post(Fixtures.path(table) + "/plan", "{}").ok()))
          .containsExactlyInAnyOrderElementsOf(landed);
      assertThat(landed).hasSizeGreaterThanOrEqualTo(WRITERS * APPENDS - 3);
    }
  }

  private static Void write(
      TestServer server, CyclicBarrier start, int firstId, Queue<Integer> landed) throws Exception {
    try (RESTCatalog client = server.catalog("writer", Map.of())) {
      Table table = client.loadTable(NAME);
      start.await();
      for (int id = firstId; id < firstId + APPENDS; id++) {
        try {
          Fixtures.append(table, id, id + 1);
          landed.add(id);
        } catch (CommitFailedException outOfRetries) {
          assertThat(outOfRetries).hasMessageContaining("Commit failed");
        }
      }
    }
    return null;
  }

  @Test
  void aLoserThatNeverCommitsOnlyDelaysTheOthers() {
    try (TestServer server = new TestServer(folder, Map.of())) {
      Table table = Fixtures.table(server.warehouse(), NAME.name(), 2, 1);
      Http loser = server.http();
      for (int i = 0; i < 2; i++) {
        loser
            .post(
                Fixtures.path(table),
                "{'requirements': [{'type': 'assert-ref-snapshot-id', 'ref': 'main', 'snapshot-id': 1}], 'updates': []}")
            .assertError(409);
        loser.get(Fixtures.path(table)).ok();
      }

      Fixtures.append(server.catalog("other", Map.of()).loadTable(NAME), 1, 2);

      assertThat(Fixtures.ids(loser.post(Fixtures.path(table) + "/plan", "{}").ok()))
          .containsExactlyInAnyOrder(0, 1);
    }
  }
}
