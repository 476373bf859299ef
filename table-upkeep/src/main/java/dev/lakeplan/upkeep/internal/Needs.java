package dev.lakeplan.upkeep.internal;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.internal.Durations;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.cleanup.SnapshotCount;
import dev.lakeplan.compaction.CompactReport;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.compaction.spi.Tally;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableState;
import dev.lakeplan.format.iceberg.internal.IndexedTable;
import dev.lakeplan.format.iceberg.internal.QueriedTable;
import dev.lakeplan.manifestsort.PassReport;
import dev.lakeplan.manifestsort.PassRequest;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.Need;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.IndexRequest;
import dev.lakeplan.valueindex.ValueIndexer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Finds out whether a table needs a job, by that job's own dry run. It changes nothing. */
final class Needs {
  /**
   * A scheduled compaction leaves up to four small files in each partition, and many deletes. All
   * of them are packed if that rewrites no more than this for each file that it removes.
   */
  private static final long CHEAP_WHEN_QUIET = 4 << 20;

  private static final long CHEAP_WHEN_BUSY = 256 << 10;
  private static final int FEWEST_FILES_WHEN_BUSY = 5;
  private static final int FEWEST_MANIFESTS = 10;
  private static final Duration LONGEST_EXPIRY_PERIOD = Duration.ofHours(1);

  private final Toolkit toolkit;
  private final FormatTable table;
  private final TableState state;
  private final UpkeepPolicy policy;
  private final Progress progress;
  private final Jobs jobs;
  private final Map<JobKind, Duration> periods = new EnumMap<>(JobKind.class);

  Needs(
      Toolkit toolkit,
      FormatTable table,
      TableState state,
      UpkeepPolicy policy,
      Progress progress) {
    this.toolkit = toolkit;
    this.table = table;
    this.state = state;
    this.policy = policy;
    this.progress = progress;
    this.jobs = new Jobs(toolkit, table, progress);
  }

  /**
   * The job of a kind, if it has anything to gain.
   *
   * @param quiet whether no more commits are expected soon
   */
  Optional<Task> find(JobKind kind, boolean quiet) {
    return switch (kind) {
      case TUNE -> policy.runs(kind) ? tuning() : Optional.empty();
      case COMPACT -> compaction(quiet);
      case MANIFESTS -> manifests();
      case INDEX -> index();
      case EXPIRE -> expiry();
      case CLEAN -> cleanUp();
    };
  }

  /** The job that a person has asked for, which runs for any gain. */
  Task onRequest(JobKind kind, String reason) {
    return new Task(
        new Need(kind, reason, true, 0, 0),
        () ->
            switch (kind) {
              case TUNE ->
                  tuning()
                      .map(task -> task.work().get())
                      .orElse(Outcome.nothing("No change would clearly gain more than it costs"));
              case COMPACT ->
                  jobs.compact(packing(true), compactable(true).compacted().removedBytes());
              case MANIFESTS -> jobs.mergeManifests(PassRequest.ordinary());
              case INDEX -> jobs.index(index().map(task -> task.need().costBytes()).orElse(0L));
              case EXPIRE -> jobs.expire();
              case CLEAN -> jobs.clean(policy);
            });
  }

  /** When to ask again about a kind that time alone makes due. It is known after {@link #find}. */
  Optional<Duration> period(JobKind kind) {
    return Optional.ofNullable(periods.get(kind));
  }

  /** Queries make it due, and they leave the table as it is. */
  private Optional<Task> tuning() {
    if (!(table instanceof QueriedTable)) {
      return Optional.empty();
    }
    periods.put(JobKind.TUNE, policy.delay());
    return new Tuner(jobs, state, policy).next();
  }

  private Optional<Task> compaction(boolean quiet) {
    CompactReport all = compactable(true);
    if (gainOf(all) == 0) {
      return Optional.empty();
    }
    boolean cheap =
        all.compacted().removedBytes() <= gainOf(all) * (quiet ? CHEAP_WHEN_QUIET : CHEAP_WHEN_BUSY)
            && (quiet || gainOf(all) >= FEWEST_FILES_WHEN_BUSY);
    if (cheap) {
      return Optional.of(compaction(all, true, true));
    }
    CompactReport scheduled = compactable(false);
    return Optional.of(
        gainOf(scheduled) > 0 ? compaction(scheduled, false, true) : compaction(all, true, false));
  }

  private CompactRequest packing(boolean anyGain) {
    CompactRequest usual = CompactRequest.defaults().withManual(anyGain);
    OptionalLong tuned = new Queries(toolkit, table).tunedFileBytes();
    return tuned.isPresent()
        ? usual.withTargetFileBytes(tuned.getAsLong()).withoutSplitting()
        : usual;
  }

  private CompactReport compactable(boolean anyGain) {
    CompactRequest request = packing(anyGain).withParallelism(1).withDryRun();
    return Compactor.run(table.dataFiles(), request, toolkit.threads(), Progress.NONE);
  }

  private static long gainOf(CompactReport dryRun) {
    Tally files = dryRun.compacted();
    return files.removedFiles() == 0
        ? dryRun.removedDeleteFiles()
        : Math.max(1, files.removedFiles() - files.buckets());
  }

  private Task compaction(CompactReport dryRun, boolean anyGain, boolean worthIt) {
    Tally files = dryRun.compacted();
    String reason =
        files.removedFiles() == 0
            ? "No data file needs " + Words.count(dryRun.removedDeleteFiles(), "delete file")
            : "%s (%s) in %s can be compacted"
                .formatted(
                    Words.count(files.removedFiles(), "data file"),
                    ByteSizes.format(files.removedBytes()),
                    Words.count(files.buckets(), "bucket"));
    return task(
        JobKind.COMPACT,
        reason,
        worthIt,
        gainOf(dryRun),
        files.removedBytes(),
        () -> jobs.compact(packing(anyGain), files.removedBytes()));
  }

  private Optional<Task> manifests() {
    PassReport pass =
        toolkit.manifests().run(table.manifests(), PassRequest.ordinary().withDryRun(), progress);
    int count = pass.rewrittenManifests();
    return count < FEWEST_MANIFESTS
        ? Optional.empty()
        : Optional.of(
            task(
                JobKind.MANIFESTS,
                Words.count(count, "manifest") + " can be merged or sorted",
                true,
                count,
                pass.rewrittenBytes(),
                () -> jobs.mergeManifests(PassRequest.ordinary())));
  }

  private Optional<Task> index() {
    if (!(table instanceof IndexedTable indexed)
        || !ValueIndexer.hasIndex(table.state().properties())) {
      return Optional.empty();
    }
    IndexReport backlog =
        indexed.index(IndexRequest.defaults().withDryRun(), toolkit.threads(), progress);
    long files = backlog.indexedFiles();
    return files == 0
        ? Optional.empty()
        : Optional.of(
            task(
                JobKind.INDEX,
                "The value index lacks " + Words.count(files, "data file"),
                true,
                files,
                backlog.indexedBytes(),
                () -> jobs.index(backlog.indexedBytes())));
  }

  /** Each expiry reads every retained manifest list, so it waits until a tenth of them can go. */
  private Optional<Task> expiry() {
    SnapshotCount count = table.cleanup().snapshots(Jobs.EXPIRY);
    periods.put(
        JobKind.EXPIRE,
        Collections.min(List.of(count.retention().dividedBy(10), LONGEST_EXPIRY_PERIOD)));
    String reason =
        "%s of %s can expire, by a retention of %s"
            .formatted(
                Words.number(count.expirable()),
                Words.count(count.total(), "snapshot"),
                Durations.format(count.retention()));
    return count.expirable() == 0
        ? Optional.empty()
        : Optional.of(task(JobKind.EXPIRE, reason, true, count.expirable(), 0, jobs::expire));
  }

  /** Only a listing shows orphans, so the calendar decides. */
  private Optional<Task> cleanUp() {
    if (!policy.runs(JobKind.CLEAN)
        || "false".equalsIgnoreCase(state.properties().get("gc.enabled"))) {
      return Optional.empty();
    }
    Duration left =
        new History(state)
            .lastStart(JobKind.CLEAN)
            .map(last -> policy.cleanInterval().minus(Duration.between(last, Instant.now())))
            .orElse(Duration.ZERO);
    boolean waits = left.compareTo(Duration.ZERO) > 0;
    periods.put(JobKind.CLEAN, waits ? left : policy.cleanInterval());
    String reason = "No clean-up has run in the last " + Durations.format(policy.cleanInterval());
    return waits
        ? Optional.empty()
        : Optional.of(task(JobKind.CLEAN, reason, true, 0, 0, () -> jobs.clean(policy)));
  }

  private Task task(
      JobKind kind,
      String reason,
      boolean worthIt,
      long gain,
      long costBytes,
      Supplier<Outcome> work) {
    return new Task(new Need(kind, reason, worthIt && policy.runs(kind), gain, costBytes), work);
  }
}
