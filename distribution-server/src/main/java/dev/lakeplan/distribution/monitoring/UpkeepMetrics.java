package dev.lakeplan.distribution.monitoring;

import dev.lakeplan.distribution.upkeep.internal.JobTotals;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.internal.UpkeepService;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** The state of the upkeep service, and the sums of its jobs, as meters. */
record UpkeepMetrics(UpkeepService service, JobTotals jobs) {
  void bindTo(MeterRegistry registry) {
    for (UpkeepService.State state : UpkeepService.State.values()) {
      Gauge.builder("lakeplan.upkeep.tables", () -> service.tables(state))
          .description("Tables that are kept tidy")
          .tag("state", state.name().toLowerCase(Locale.ROOT))
          .register(registry);
    }
    for (JobKind kind : JobKind.values()) {
      JobTotals.Sums sums = jobs.of(kind);
      Tags tags = Tags.of("job", kind.label());
      Map.of("done", sums.done(), "failed", sums.failed())
          .forEach(
              (outcome, count) ->
                  FunctionCounter.builder("lakeplan.upkeep.jobs", count, LongAdder::sum)
                      .description("Jobs of upkeep that have ended")
                      .tags(tags.and("outcome", outcome))
                      .register(registry));
      Map.of(
              "read",
              sums.readBytes(),
              "written",
              sums.writtenBytes(),
              "deleted",
              sums.deletedBytes())
          .forEach(
              (use, bytes) ->
                  FunctionCounter.builder("lakeplan.upkeep.bytes", bytes, LongAdder::sum)
                      .description("Bytes that they read, wrote or deleted")
                      .tags(tags.and("use", use))
                      .register(registry));
      FunctionCounter.builder(
              "lakeplan.upkeep.seconds", sums.millis(), millis -> millis.sum() / 1e3)
          .description("Time that they took")
          .tags(tags)
          .register(registry);
    }
  }
}
