package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeplan.testing.AwkwardTables;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.JsonUtil;

/** The clients that are hard on a server. A step of one throws unless its answer is right. */
final class AwkwardClients implements AutoCloseable {
  /** Some clients that each repeat a step. */
  record Kind(String label, int clients, IntConsumer step) {}

  /** One page of it is more than the sockets between a client and the server hold. */
  private static final Shape LARGE = new Shape("paged", 15, 1, 2_000, 4, 0);

  private static final int SLOW_BYTES_PER_SECOND = 200_000;

  private final Bench bench;
  private final String url;
  private final SyntheticTable large;
  private final TableIdentifier upserted;
  private final Table huge;
  private final SyntheticTable old;
  private final TableIdentifier busy;
  private final List<RestClient> writers;
  private final Queue<Answer> appended = new ConcurrentLinkedQueue<>();

  AwkwardClients(Bench bench, String url) {
    Catalog catalog = bench.warehouse().tables();
    this.bench = bench;
    this.url = url;
    this.large = bench.table(LARGE);
    this.upserted = bench.newName("upserted");
    AwkwardTables.upserted(catalog, upserted);
    this.huge = AwkwardTables.hugeManifest(catalog, bench.newName("huge"));
    this.old = HistoryBenchmark.withHistory(bench, 100_000);
    this.busy = bench.newName("busy");
    catalog.createTable(busy, SyntheticFiles.schema(4));
    this.writers =
        Stream.generate(() -> new RestClient(url, bench.warehouse()))
            .limit(WritersBenchmark.WRITERS)
            .toList();
  }

  List<Kind> kinds() {
    List<Table> handles = writers.stream().map(writer -> writer.load(busy)).toList();
    return List.of(
        new Kind(
            "An IN list of 100,000 values, read at 200 KB/s",
            1,
            planning(large, inList(100_000), AwkwardClients::slowly)),
        new Kind(
            "Stops reading for 20 s",
            40,
            planning(
                large,
                Expressions.alwaysTrue(),
                body -> {
                  pause(Duration.ofSeconds(20));
                  return body;
                })),
        new Kind("Plans 50,000 equality deletes, and leaves after 8 s", 16, client -> leaveEarly()),
        new Kind("An IN list of 10,000 values", 1, planning(large, inList(10_000), body -> body)),
        new Kind(
            "Plans a table of 100,000 snapshots",
            1,
            planning(old, Query.ONE_FILE.draw(old.shape(), 0), body -> body)),
        new Kind("A first plan of a manifest of 47 MB", 1, client -> planNewManifest()),
        new Kind(
            "Appends to one table",
            writers.size(),
            client -> appended.add(RestClient.append(handles.get(client)))));
  }

  /** Values of the rising column, at least one of them in each of the first 10,000 files. */
  private static Expression inList(int values) {
    long step = SyntheticFiles.EVENTS_PER_FILE * 10_000 / values;
    return Expressions.in(
        "event_id", LongStream.range(0, values).map(i -> i * step).boxed().toList());
  }

  /** Iceberg prunes nothing by a list this long, so the right plan is the server's when at rest. */
  private IntConsumer planning(SyntheticTable table, Expression filter, HttpPlanner.Pace pace) {
    Answer expected = new HttpPlanner(url, table.name()).timed(filter).answer();
    Planner planner = new HttpPlanner(url, table.name(), pace);
    return client -> expected.checkEquals(planner.timed(filter).answer());
  }

  private static InputStream slowly(InputStream body) {
    return new FilterInputStream(body) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = super.read(bytes, offset, Math.min(length, SLOW_BYTES_PER_SECOND / 10));
        pause(Duration.ofSeconds(Math.max(0, count)).dividedBy(SLOW_BYTES_PER_SECOND));
        return count;
      }
    };
  }

  private void leaveEarly() {
    long start = System.nanoTime();
    IOException left = new IOException("The client left");
    try {
      requireNonNull(
          new HttpPlanner(
                  url,
                  upserted,
                  body -> {
                    pause(Duration.ofSeconds(8).minusNanos(System.nanoTime() - start));
                    throw left;
                  })
              .timed(Expressions.alwaysTrue()));
    } catch (UncheckedIOException e) {
      if (!left.equals(e.getCause())) {
        throw e;
      }
    }
  }

  /** The index knows a manifest by its table, so for a new table it has to decode it again. */
  private void planNewManifest() {
    TableIdentifier name = bench.newName("huge_again");
    ObjectNode metadata =
        JsonUtil.parse(
            TableMetadataParser.toJson(((HasTableOperations) huge).operations().current()),
            ObjectNode.class::cast);
    metadata.put("table-uuid", UUID.randomUUID().toString());
    String file = huge.location() + "/metadata/00002-" + UUID.randomUUID() + ".metadata.json";
    TableMetadataParser.write(
        TableMetadataParser.fromJson(metadata), huge.io().newOutputFile(file));
    bench.warehouse().tables().registerTable(name, file);
    Answer.of(huge.location() + "/54321.parquet", List.of())
        .checkEquals(
            new HttpPlanner(url, name).timed(Expressions.equal("c2", 2 * 54_321L)).answer());
  }

  private static void pause(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    while (end - System.nanoTime() > 0) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  /** Checks that the busy table holds just the appends that succeeded, and describes them. */
  String checkAppends() {
    Answer landed = appended.stream().reduce(Answer.EMPTY, Answer::plus);
    landed.checkEquals(
        new IcebergPlanner(bench.warehouse().current(busy))
            .timed(Expressions.alwaysTrue())
            .answer());
    return "%,d appends landed, and %,d ran out of retries."
        .formatted(landed.files(), appended.size() - landed.files());
  }

  @Override
  public void close() {
    writers.forEach(RestClient::close);
  }
}
