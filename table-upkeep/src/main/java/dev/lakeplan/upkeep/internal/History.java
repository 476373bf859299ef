package dev.lakeplan.upkeep.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lakeplan.batch.Workers;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.format.TableState;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.Need;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table's last jobs, as files {@code upkeep/jobs/ID.KIND.json} in its folder. Each job has a file
 * of its own, so that no two processes write the same one.
 */
public record History(TableState table) {
  /** How long a job may wait for its turn. */
  static final Duration LONGEST_WAIT = Duration.ofHours(1);

  private static final int FORMAT_VERSION = 1;
  private static final int KEPT_JOBS = 100;
  private static final int PARALLEL_READS = 16;
  private static final Pattern NAME = Pattern.compile("\\p{XDigit}{16}\\.[a-z]+\\.json");
  private static final int RANDOM_BITS = 20;
  private static final AtomicLong LAST_ID = new AtomicLong();
  static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  /** The stored form, with the turn of the lease under which a running job runs. */
  record Stored(int version, long leaseTurn, @Nullable JobRecord record) {}

  static JobRecord newJob(Need need, JobRecord.State state) {
    long now = System.currentTimeMillis();
    long fresh = now << RANDOM_BITS | ThreadLocalRandom.current().nextInt(1 << RANDOM_BITS);
    long id = LAST_ID.updateAndGet(last -> Math.max(last + 1, fresh));
    return new JobRecord(
        HexFormat.of().toHexDigits(id),
        need.job(),
        state,
        need.reason(),
        null,
        0,
        0,
        0,
        null,
        now,
        null);
  }

  /** The same job in another state, in which it has done nothing yet. */
  static JobRecord inState(JobRecord job, JobRecord.State state) {
    long started = state == JobRecord.State.RUNNING ? System.currentTimeMillis() : job.startedMs();
    return new JobRecord(
        job.id(), job.job(), state, job.reason(), null, 0, 0, 0, null, started, null);
  }

  static JobRecord done(JobRecord job, Outcome outcome) {
    return new JobRecord(
        job.id(),
        job.job(),
        JobRecord.State.DONE,
        job.reason(),
        outcome.result(),
        outcome.readBytes(),
        outcome.writtenBytes(),
        outcome.deletedBytes(),
        null,
        job.startedMs(),
        System.currentTimeMillis());
  }

  static JobRecord ended(JobRecord job, JobRecord.State state, String error) {
    return new JobRecord(
        job.id(),
        job.job(),
        state,
        job.reason(),
        null,
        0,
        0,
        0,
        error,
        job.startedMs(),
        System.currentTimeMillis());
  }

  private Location fileOf(String id, JobKind kind) {
    return folder().resolve(id + "." + kind.label() + ".json");
  }

  private Location folder() {
    return table.ownFolder().resolve("upkeep/jobs");
  }

  void write(JobRecord job, long leaseTurn) throws IOException {
    table
        .storage()
        .replace(
            fileOf(job.id(), job.job()),
            JSON.writeValueAsBytes(new Stored(FORMAT_VERSION, leaseTurn, job)));
  }

  void remove(JobRecord job) throws IOException {
    table.storage().delete(fileOf(job.id(), job.job()));
  }

  /** Deletes the oldest jobs, but not the last finished clean-up, by which the next is timed. */
  void trim() throws IOException {
    List<Location> files = newestFirst();
    if (files.size() > KEPT_JOBS) {
      Optional<Location> lastClean =
          lastDone(JobKind.CLEAN, files).map(job -> fileOf(job.id(), job.job()));
      table
          .storage()
          .deleteBatch(
              files.stream()
                  .skip(KEPT_JOBS)
                  .filter(file -> !lastClean.equals(Optional.of(file)))
                  .toList());
    }
  }

  /** When the last job of a kind began that did not fail. */
  Optional<Instant> lastStart(JobKind kind) {
    return lastDone(kind, IoFailures.onStorage(this::newestFirst))
        .map(job -> Instant.ofEpochMilli(job.startedMs()));
  }

  private Optional<JobRecord> lastDone(JobKind kind, List<Location> newestFirst) {
    return newestFirst.stream()
        .filter(file -> file.name().endsWith("." + kind.label() + ".json"))
        .flatMap(file -> IoFailures.onStorage(() -> read(file)).stream())
        .filter(job -> job.state() == JobRecord.State.DONE)
        .findFirst();
  }

  private List<Location> newestFirst() throws IOException {
    return table.storage().listAll(folder()).files().stream()
        .map(FileStatus::location)
        .filter(file -> NAME.matcher(file.name()).matches())
        .sorted(Comparator.comparing(Location::name).reversed())
        .toList();
  }

  /** The last jobs, newest first. */
  public List<JobRecord> latest(int limit) {
    Queue<JobRecord> jobs = new ConcurrentLinkedQueue<>();
    Workers.forEach(
        IoFailures.onStorage(this::newestFirst).stream().limit(Math.min(limit, KEPT_JOBS)).toList(),
        PARALLEL_READS,
        () -> file -> IoFailures.onStorage(() -> read(file)).ifPresent(jobs::add));
    return jobs.stream().sorted(Comparator.comparing(JobRecord::id).reversed()).toList();
  }

  public Optional<JobRecord> find(String id) {
    return IoFailures.onStorage(this::newestFirst).stream()
        .filter(file -> file.name().startsWith(id + "."))
        .findFirst()
        .flatMap(file -> IoFailures.onStorage(() -> read(file)));
  }

  /** A job that is damaged, or of a later release, is left out. */
  private Optional<JobRecord> read(Location file) throws IOException {
    Stored stored;
    try {
      stored = JSON.readValue(table.storage().read(file), Stored.class);
    } catch (MissingFileException | JsonProcessingException e) {
      return Optional.empty();
    }
    JobRecord job = stored == null || stored.version() != FORMAT_VERSION ? null : stored.record();
    if (job == null || !isAbandoned(job, stored.leaseTurn())) {
      return Optional.ofNullable(job);
    }
    // It may have ended, and given up its lease, between the two reads.
    return hasChanged(file, stored)
        ? read(file)
        : Optional.of(inState(job, JobRecord.State.INTERRUPTED));
  }

  private boolean isAbandoned(JobRecord job, long leaseTurn) throws IOException {
    return job.state() == JobRecord.State.RUNNING
        ? !Lease.isHeld(table, leaseTurn)
        : job.state() == JobRecord.State.QUEUED
            && System.currentTimeMillis() - job.startedMs() > LONGEST_WAIT.toMillis();
  }

  private boolean hasChanged(Location file, Stored before) throws IOException {
    try {
      return !before.equals(JSON.readValue(table.storage().read(file), Stored.class));
    } catch (MissingFileException | JsonProcessingException e) {
      return true;
    }
  }
}
