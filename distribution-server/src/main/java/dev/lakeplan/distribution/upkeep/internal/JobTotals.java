package dev.lakeplan.distribution.upkeep.internal;

import com.google.inject.Singleton;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.internal.UpkeepService;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each job of the server's upkeep, and adds them up for the metrics. */
@Singleton
public final class JobTotals implements BiConsumer<String, JobRecord> {
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepService.class);

  /** The sums of one kind of job. */
  public record Sums(
      LongAdder done,
      LongAdder failed,
      LongAdder millis,
      LongAdder readBytes,
      LongAdder writtenBytes,
      LongAdder deletedBytes) {}

  private final Map<JobKind, Sums> byKind = new ConcurrentHashMap<>();

  public Sums of(JobKind kind) {
    return byKind.computeIfAbsent(
        kind,
        unused ->
            new Sums(
                new LongAdder(),
                new LongAdder(),
                new LongAdder(),
                new LongAdder(),
                new LongAdder(),
                new LongAdder()));
  }

  @Override
  public void accept(String table, JobRecord job) {
    Sums sums = of(job.job());
    if (job.state() == JobRecord.State.DONE) {
      sums.done().increment();
      LOG.info("{} {}: {}", job.job().label(), table, job.result());
    } else if (job.state() == JobRecord.State.FAILED) {
      sums.failed().increment();
      LOG.warn("{} {} failed: {}", job.job().label(), table, job.error());
    }
    sums.millis()
        .add(Objects.requireNonNullElse(job.finishedMs(), job.startedMs()) - job.startedMs());
    sums.readBytes().add(job.readBytes());
    sums.writtenBytes().add(job.writtenBytes());
    sums.deletedBytes().add(job.deletedBytes());
  }
}
