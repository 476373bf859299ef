package dev.lakeplan.upkeep.internal;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableState;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.Need;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.upkeep.UpkeepReport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One visit to one table: it finds the jobs that are due, and then runs them under the table's
 * lease. The two steps may be on different threads, one after the other.
 */
public final class Round {
  /** Why a round did nothing although jobs were due. */
  static final String LEASED = "another process is working on it";

  private static final Logger LOG = LoggerFactory.getLogger(Round.class);

  /** A step of keeping the history. */
  private interface Note {
    void write() throws IOException;
  }

  private final Toolkit toolkit;
  private final FormatTable table;
  private final String name;
  private final TableState state;
  private final UpkeepPolicy policy;
  private final Needs needs;
  private final History history;
  private final Set<JobKind> kinds = EnumSet.noneOf(JobKind.class);
  private final Map<JobKind, Task> due = new EnumMap<>(JobKind.class);
  private final Map<JobKind, JobRecord> unassessed = new EnumMap<>(JobKind.class);
  private boolean quiet;

  public Round(Toolkit toolkit, FormatTable table, Progress progress) {
    this.toolkit = toolkit;
    this.table = table;
    this.name = table.name();
    this.state = table.state();
    this.policy = toolkit.policy().forTable(state.properties());
    this.needs = new Needs(toolkit, table, state, policy, progress);
    this.history = new History(state);
  }

  /** Why the table wants no upkeep now. */
  static Optional<String> objection(TableState state, UpkeepPolicy policy) {
    if ("false"
        .equalsIgnoreCase(state.properties().getOrDefault(UpkeepPolicy.PROPERTY, "").strip())) {
      return Optional.of("its property " + UpkeepPolicy.PROPERTY + " is false");
    }
    return policy.paused() ? Optional.of("it is paused") : Optional.empty();
  }

  /** Finds which jobs of some kinds are due. It changes nothing. */
  public void assess(Set<JobKind> wanted, boolean isQuiet) {
    quiet = isQuiet;
    if (objection(state, policy).isEmpty()) {
      wanted.stream().filter(policy::runs).forEach(kinds::add);
      kinds.forEach(this::assess);
    }
  }

  private void assess(JobKind kind) {
    due.remove(kind);
    unassessed.remove(kind);
    try {
      needs
          .find(kind, quiet)
          .filter(task -> task.need().due())
          .ifPresent(task -> due.put(kind, task));
    } catch (RuntimeException e) {
      JobRecord job =
          History.newJob(
              new Need(kind, "A check whether it is due", true, 0, 0), JobRecord.State.RUNNING);
      unassessed.put(kind, failed(job, e));
    }
  }

  List<Need> due() {
    return due.values().stream().map(Task::need).toList();
  }

  /** See {@link Needs#period}. */
  Optional<Duration> period(JobKind kind) {
    return needs.period(kind);
  }

  /** The report of a dry run. */
  public UpkeepReport planned() {
    return new UpkeepReport(
        name,
        objection(state, policy).orElse(null),
        Stream.concat(
                due().stream().map(need -> History.newJob(need, JobRecord.State.PLANNED)),
                unassessed.values().stream())
            .toList());
  }

  /** Runs the jobs that are due. */
  public UpkeepReport run() {
    List<JobRecord> jobs = new ArrayList<>();
    Optional<String> skipped = objection(state, policy);
    if (!due.isEmpty()) {
      Optional<Lease> lease = Lease.take(state, policy);
      skipped =
          lease.isEmpty()
              ? Optional.of(LEASED)
              : under(lease.get(), () -> runAll(lease.get(), jobs));
    }
    unassessed.values().forEach(job -> jobs.add(finish(job, true)));
    return new UpkeepReport(name, skipped.orElse(null), List.copyOf(jobs));
  }

  /** A job changes what the later ones find, and the table may be paused between two. */
  private Optional<String> runAll(Lease lease, List<JobRecord> jobs) {
    for (JobKind kind : kinds) {
      TableState now = table.state();
      UpkeepPolicy current = toolkit.policy().forTable(now.properties());
      Optional<String> objection = objection(now, current);
      if (objection.isPresent()
          || !now.ownFolder().equals(state.ownFolder())
          || !current.equals(policy)) {
        return objection.or(() -> Optional.of("it changed meanwhile"));
      } else if (Thread.currentThread().isInterrupted()) {
        return Optional.of("the process is stopping");
      } else if (!jobs.isEmpty()
          || (due.containsKey(kind) && (kind == JobKind.CLEAN || kind == JobKind.TUNE))) {
        assess(kind);
      }
      Task task = due.get(kind);
      if (task != null) {
        run(History.newJob(task.need(), JobRecord.State.RUNNING), task, lease, false)
            .ifPresent(jobs::add);
      }
    }
    return Optional.empty();
  }

  /** Puts a job that a person has asked for into the history. */
  JobRecord queue(JobKind kind, String reason) {
    JobRecord job = History.newJob(new Need(kind, reason, true, 0, 0), JobRecord.State.QUEUED);
    return IoFailures.onStorage(
        () -> {
          history.write(job, 0);
          return job;
        });
  }

  /** Runs such a job, and returns false if the lease is held. */
  boolean runQueued(JobRecord job) {
    if (!table.state().ownFolder().equals(state.ownFolder())) {
      throw new IllegalStateException(name + " was replaced or moved meanwhile");
    }
    Optional<Lease> lease = Lease.take(state, policy);
    lease.ifPresent(
        held ->
            under(
                held,
                () ->
                    run(
                        History.inState(job, JobRecord.State.RUNNING),
                        needs.onRequest(job.job(), job.reason()),
                        held,
                        true)));
    return lease.isPresent();
  }

  /** Ends such a job that could not run. */
  void giveUp(JobRecord job, Throwable cause) {
    finish(failed(job, cause), true);
  }

  /** Empty if there was nothing to do after all. */
  private Optional<JobRecord> run(JobRecord job, Task task, Lease lease, boolean asked) {
    note(() -> history.write(job, lease.turn()));
    try {
      Outcome outcome = task.work().get();
      boolean kept = asked || outcome.noteworthy();
      JobRecord done = finish(History.done(job, outcome), kept);
      return kept ? Optional.of(done) : Optional.empty();
    } catch (RuntimeException | OutOfMemoryError e) {
      return Optional.of(finish(failed(job, e), true));
    }
  }

  private JobRecord failed(JobRecord job, Throwable cause) {
    LOG.debug("A job on {} has failed", name, cause);
    boolean stopped =
        Thread.currentThread().isInterrupted() || cause instanceof CancellationException;
    return History.ended(
        job,
        stopped ? JobRecord.State.INTERRUPTED : JobRecord.State.FAILED,
        toolkit.describer().apply(cause));
  }

  private JobRecord finish(JobRecord job, boolean kept) {
    if (kept) {
      note(() -> history.write(job, 0));
      note(history::trim);
      toolkit.listener().accept(name, job);
    } else {
      note(() -> history.remove(job));
    }
    return job;
  }

  private <T> T under(Lease lease, Supplier<T> work) {
    try {
      return work.get();
    } finally {
      note(lease::close);
    }
  }

  /** The history is kept even while the process stops, and its failure does not fail a job. */
  private void note(Note note) {
    boolean interrupted = Thread.interrupted();
    try {
      note.write();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot keep the history of {}: {}", name, toolkit.describer().apply(e));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
