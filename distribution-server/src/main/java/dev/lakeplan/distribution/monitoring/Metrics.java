package dev.lakeplan.distribution.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.RequestListener;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.upkeep.internal.JobTotals;
import dev.lakeplan.distribution.warm.IndexKeeper;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.upkeep.internal.UpkeepService;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The server's metrics, in Prometheus's text format. The parts keep plain counts of their own,
 * which are read here at each scrape.
 */
@Singleton
final class Metrics implements AutoCloseable {
  private static final Map<String, String> HEADERS =
      Map.of("Content-Type", "text/plain; version=0.0.4; charset=utf-8");

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final JvmGcMetrics collections = new JvmGcMetrics();
  private final PlannerMetrics planner;
  private final StorageMeter storage;
  private final Set<StorageMeter.Series> knownSeries = new HashSet<>();

  @Inject
  Metrics(
      ScanPlanner planner,
      StorageMeter storage,
      IndexKeeper keeper,
      UpkeepService upkeep,
      JobTotals jobs) {
    this.planner = new PlannerMetrics(planner, registry);
    this.storage = storage;
    new JvmMemoryMetrics().bindTo(registry);
    collections.bindTo(registry);
    register(keeper);
    new UpkeepMetrics(upkeep, jobs).bindTo(registry);
  }

  Route route() {
    return new Route(
            "GET",
            "/metrics",
            Access.READ,
            call -> new Reply.Whole(200, HEADERS, ByteBuffer.wrap(scrape().getBytes(UTF_8))))
        .with(Route.Trait.UNQUEUED);
  }

  RequestListener requestTimer() {
    return new RequestTimer(registry);
  }

  private synchronized String scrape() {
    planner.refresh();
    storage.forEach(
        (series, totals) -> {
          if (knownSeries.add(series)) {
            register(series, totals);
          }
        });
    return registry.scrape();
  }

  private void register(StorageMeter.Series series, StorageMeter.Totals totals) {
    Tags tags =
        Tags.of("scheme", series.scheme())
            .and("operation", label(series.operation()))
            .and("outcome", label(series.outcome()));
    FunctionCounter.builder("lakeplan.storage.requests", totals, sums -> sums.requests().sum())
        .description("Requests to storage")
        .tags(tags)
        .register(registry);
    FunctionCounter.builder("lakeplan.storage.bytes", totals, sums -> sums.bytes().sum())
        .description("Bytes that they read or wrote")
        .tags(tags)
        .register(registry);
    FunctionCounter.builder("lakeplan.storage.seconds", totals, sums -> sums.nanos().sum() / 1e9)
        .description("Time that they took")
        .tags(tags)
        .register(registry);
  }

  private void register(IndexKeeper keeper) {
    for (IndexKeeper.State state : IndexKeeper.State.values()) {
      Gauge.builder("lakeplan.keep.indexed.tables", () -> keeper.tables(state))
          .description("Tables that are kept indexed")
          .tag("state", label(state))
          .register(registry);
    }
    FunctionCounter.builder("lakeplan.keep.indexed.updates", keeper, IndexKeeper::updates)
        .description("Times that a kept table was found changed, and indexed")
        .register(registry);
    FunctionCounter.builder("lakeplan.keep.indexed.polls", keeper, IndexKeeper::polls)
        .description("Finished rounds over all the kept tables")
        .register(registry);
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public void close() {
    collections.close();
    registry.close();
  }
}
