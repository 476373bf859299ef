package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Properties;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;

/**
 * Warm plans in front of Iceberg's reference server. The peer is Iceberg's client, which loads the
 * table from that server and plans it, as it would without Lakeplan.
 */
final class UpstreamBenchmark {
  private UpstreamBenchmark() {}

  static void run(Bench bench) {
    SyntheticTable table = bench.table(Shape.STANDARD);
    Report.start(
        "In front of an upstream: " + table.describe(),
        "Case",
        "Peer",
        "Lakeplan",
        "Faster by",
        "With its own catalog");
    Map<Query, Samples> own = new EnumMap<>(Query.class);
    try (ChildProcess server = bench.lakeplan(PlanningBenchmark.HEAP)) {
      for (Query query : Query.values()) {
        own.put(
            query, bench.indexedAndWarm(new HttpPlanner(server.url(), table.name()), table, query));
      }
    }
    try (ChildProcess upstream = bench.peer(ReferenceServer.class);
        ChildProcess server =
            bench.lakeplan(PlanningBenchmark.HEAP, "--config", config(bench, upstream.url()));
        RestClient client = new RestClient(upstream.url(), bench.warehouse())) {
      for (Query query : Query.values()) {
        Samples peer =
            bench.warm(filter -> loadAndPlan(client, table.name(), filter), table, query);
        Samples ours =
            bench
                .indexedAndWarm(new HttpPlanner(server.url(), table.name()), table, query)
                .agreeingWith(peer);
        Report.row(
            query.label,
            Report.time(peer),
            Report.time(ours),
            Report.ratio(peer, ours),
            Report.time(requireNonNull(own.get(query))));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String config(Bench bench, String upstream) throws IOException {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "catalog.type",
            "rest",
            "catalog.uri",
            upstream,
            "warehouse",
            bench.warehouseFolder().toString()));
    Path file = bench.folder().resolve("upstream.properties");
    try (Writer out = Files.newBufferedWriter(file)) {
      settings.store(out, null);
    }
    return file.toString();
  }

  private static Timed loadAndPlan(RestClient client, TableIdentifier name, Expression filter) {
    long start = System.nanoTime();
    Table table = client.load(name);
    long loading = System.nanoTime() - start;
    Timed plan = new IcebergPlanner(table).timed(filter);
    return new Timed(loading + plan.nanos(), plan.answer());
  }
}
