package dev.lakeplan.upkeep.internal;

import dev.lakeplan.format.FormatTable;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.JobRecord;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps tables tidy as commits arrive.
 *
 * <p>One thread polls each table's pointer, so it also sees the commits of other replicas and
 * engines. A table that has changed gets a {@link Round} when its {@link Schedule} says so. Rounds
 * run in two {@link Lane}s, so that a long job on one table does not hold up the small ones.
 */
public final class UpkeepService implements AutoCloseable {
  /** How a table stands. */
  public enum State {
    TIDY,
    /** It has commits that were not looked at yet, or a job is under way. */
    PENDING,
    /** It is paused, has opted out, or is gone. */
    PAUSED,
    /** It cannot be read, or its last job of some kind has failed. */
    FAILING
  }

  /**
   * A table that may want upkeep.
   *
   * @param chosen whether a pattern names it. If not, its property decides.
   */
  public record Listed(String name, boolean chosen, Supplier<FormatTable> opener) {}

  private static final Logger LOG = LoggerFactory.getLogger(UpkeepService.class);
  private static final int MAX_QUEUED_JOBS = 100;
  private static final Duration LEASE_RETRY = Duration.ofSeconds(1);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(10);

  private final Toolkit toolkit;
  private final List<Listing> listings;
  private final Duration interval;
  private final Lane quick;
  private final Lane slow;
  private final Pace pace = new Pace(Runtime.getRuntime().availableProcessors());
  private final Map<String, KeptTable> kept = new ConcurrentHashMap<>();
  private final Map<JobRecord, Round> queued = new ConcurrentHashMap<>();
  private final ScheduledExecutorService poller =
      Executors.newSingleThreadScheduledExecutor(
          body -> {
            Thread thread = new Thread(body, "lakeplan-upkeep-poll");
            thread.setDaemon(true);
            return thread;
          });

  /**
   * Makes a service that has not started.
   *
   * @param toolkit has the workspace of one thread
   * @param sources are asked before each poll. Of two that list one table, the first counts.
   * @param threads the threads of each lane
   */
  public UpkeepService(
      Toolkit toolkit, List<Supplier<List<Listed>>> sources, Duration interval, int threads) {
    this.toolkit = toolkit;
    this.listings = sources.stream().map(source -> new Listing(source, toolkit)).toList();
    this.interval = interval;
    this.quick = new Lane("quick", threads);
    this.slow = new Lane("slow", threads);
  }

  /** Starts to poll, in the background. */
  @SuppressWarnings("FutureReturnValueIgnored") // It handles its failures, and runs until closed.
  public void start() {
    poller.scheduleWithFixedDelay(
        this::poll, 0, Math.max(1, interval.toMillis()), TimeUnit.MILLISECONDS);
  }

  private void poll() {
    Map<String, Listed> tables = new LinkedHashMap<>();
    listings.forEach(
        listing -> listing.tables().forEach(table -> tables.putIfAbsent(table.name(), table)));
    kept.entrySet()
        .removeIf(entry -> !tables.containsKey(entry.getKey()) && entry.getValue().release());
    for (Listed table : tables.values()) {
      if (!poller.isShutdown()) {
        kept.computeIfAbsent(table.name(), name -> new KeptTable(table, toolkit, quick, slow, pace))
            .poll(table.chosen());
      }
    }
  }

  /**
   * Queues a job for any table, whatever its policy says.
   *
   * @return the job, which the table's history holds from now on
   * @throws RejectedExecutionException if too many jobs wait
   */
  public JobRecord submit(FormatTable table, JobKind kind, String reason) {
    if (queued.size() >= MAX_QUEUED_JOBS || poller.isShutdown()) {
      throw new RejectedExecutionException(
          MAX_QUEUED_JOBS + " jobs are waiting already, or the server is stopping");
    }
    Round round = new Round(toolkit, table, pace.forRound());
    JobRecord job = round.queue(kind, reason);
    queued.put(job, round);
    enqueue(job);
    return job;
  }

  private void enqueue(JobRecord job) {
    slow.submit(Duration.ZERO, () -> runQueued(job));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Queueing does not fail.
  private void runQueued(JobRecord job) {
    Round round = queued.remove(job);
    if (round == null) {
      return;
    }
    try {
      if (System.currentTimeMillis() - job.startedMs() > History.LONGEST_WAIT.toMillis()) {
        throw new CancellationException("It has waited for an hour without getting its turn");
      } else if (!round.runQueued(job)) {
        queued.put(job, round);
        poller.schedule(() -> enqueue(job), LEASE_RETRY.toMillis(), TimeUnit.MILLISECONDS);
      }
    } catch (RuntimeException e) {
      round.giveUp(job, e);
    }
  }

  /** Tells the service that the server has answered a query, to which its jobs then give way. */
  public void noteQuery() {
    pace.noteQuery();
  }

  /** How many tables are in a state. A pattern that cannot be listed counts as one that fails. */
  public long tables(State state) {
    return kept.values().stream().filter(table -> table.state() == state).count()
        + (state == State.FAILING ? listings.stream().filter(Listing::fails).count() : 0);
  }

  /** Interrupts the running jobs, each of which leaves its table whole. */
  @Override
  public synchronized void close() {
    if (poller.isShutdown()) {
      return;
    }
    poller.shutdownNow();
    quick.stop();
    slow.stop();
    try {
      if (!poller.awaitTermination(TIME_TO_STOP.toMillis(), TimeUnit.MILLISECONDS)
          || !quick.awaitStop(TIME_TO_STOP)
          || !slow.awaitStop(TIME_TO_STOP)) {
        LOG.warn("Upkeep still waits for storage or the catalog, and is left behind");
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    queued.forEach(
        (job, round) -> round.giveUp(job, new CancellationException("The server stopped")));
    kept.values().forEach(KeptTable::release);
  }
}
