package dev.lakeplan.querylog.internal;

import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts scans in memory, and writes the counts to each table's {@link LogFolder} in the
 * background. A failure costs counts, and never a plan. It is thread-safe, and has a thread only
 * while there is something to write.
 */
public final class QueryRecorder implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(QueryRecorder.class);
  private static final int MAX_TABLES = 2_000;
  private static final int MAX_SHAPES = 5_000;
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(10);

  private record Key(String location, @Nullable String uuid, long hour) {}

  private record Arrival(TableMetadata table, FileIO io, ObservedScan scan) {}

  private final BlockingQueue<Arrival> arrived = new ArrayBlockingQueue<>(4_096);
  private final Clock clock;
  private final Function<Throwable, String> describer;
  private final Map<Key, TableHour> tables = new ConcurrentHashMap<>();
  private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();
  private final AtomicInteger room = new AtomicInteger(MAX_SHAPES);
  private final ReentrantLock writing = new ReentrantLock();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ScheduledThreadPoolExecutor writer =
      new ScheduledThreadPoolExecutor(
          1,
          body -> {
            Thread thread = new Thread(body, "lakeplan-query-log");
            thread.setDaemon(true);
            return thread;
          },
          new ThreadPoolExecutor.DiscardPolicy());

  /** Takes what puts a failure into words that may be logged. */
  public QueryRecorder(Clock clock, Function<Throwable, String> describer) {
    this.clock = clock;
    this.describer = describer;
    writer.setKeepAliveTime(TICK.toSeconds() * 5, TimeUnit.SECONDS);
    writer.allowCoreThreadTimeOut(true);
    writer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  /**
   * Counts one scan.
   *
   * @param io what writes to the table's folder, at some time in the next minute
   */
  public void record(TableMetadata table, FileIO io, ObservedScan scan) {
    while (!arrived.offer(new Arrival(table, io, scan))) {
      addUp();
    }
    schedule();
  }

  /** Adding scans up in bulk, and mostly in the background, takes a plan less of its time. */
  private synchronized void addUp() {
    List<Arrival> batch = new ArrayList<>();
    arrived.drainTo(batch);
    batch.forEach(each -> add(each.table(), each.io(), each.scan()));
  }

  private void add(TableMetadata table, FileIO io, ObservedScan scan) {
    long now = scan.sums().toMs();
    Key key = new Key(table.location(), table.uuid(), now / LogFolder.HOUR_MS);
    if (tables.size() >= MAX_TABLES && !tables.containsKey(key)) {
      tables.values().removeIf(each -> !each.isUnsaved());
    }
    tables.compute(
        key,
        (unused, known) -> {
          if (known == null && tables.size() >= MAX_TABLES) {
            return null;
          }
          TableHour hour = known == null ? new TableHour(table, now) : known;
          hour.add(scan, table, io, room);
          return hour;
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It handles its failures.
  private void schedule() {
    if (!scheduled.get() && !scheduled.getAndSet(true)) {
      writer.schedule(this::tick, TICK.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  private void tick() {
    scheduled.set(false);
    writing.lock();
    try {
      save(false);
    } finally {
      writing.unlock();
      if (tables.values().stream().anyMatch(TableHour::isUnsaved)) {
        schedule();
      }
    }
  }

  /** Writes all counts now, unless a write that is under way takes more than ten seconds. */
  public void flush() {
    try {
      if (writing.tryLock(TIME_TO_STOP.toMillis(), TimeUnit.MILLISECONDS)) {
        try {
          save(true);
        } finally {
          writing.unlock();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void save(boolean all) {
    addUp();
    tables.values().removeIf(hour -> hour.isOver(clock.millis()));
    tables.forEach(
        (key, hour) -> {
          try {
            if (hour.isUnsaved() && (all || hour.isDue(clock.millis()))) {
              hour.save(clock.millis());
            }
          } catch (RuntimeException | LinkageError e) {
            if (warnedOf.size() < MAX_TABLES && warnedOf.add(key.location())) {
              LOG.warn(
                  "Cannot write the query log of {}, which is said only once: {}",
                  key.location(),
                  describer.apply(e));
            }
          }
        });
    if (room.get() < MAX_SHAPES / 2) {
      // What is saved need not stay. Its table starts another file with its next scan.
      tables.values().removeIf(hour -> !hour.isUnsaved() && hour.isDue(clock.millis()));
    }
    room.set(MAX_SHAPES - tables.values().stream().mapToInt(TableHour::size).sum());
  }

  /** A table's scans as all processes have stored them, with this one's latest. */
  public Workload read(TableMetadata table, FileIO io) {
    addUp();
    long now = clock.millis();
    List<TableHour> own =
        LongStream.of(now / LogFolder.HOUR_MS - 1, now / LogFolder.HOUR_MS)
            .mapToObj(hour -> tables.get(new Key(table.location(), table.uuid(), hour)))
            .filter(hour -> hour != null && !hour.isOver(now))
            .toList();
    Workload stored =
        LogFolder.of(table, io)
            .readWithout(own.stream().map(hour -> hour.part).collect(Collectors.toSet()), now);
    return Workload.sum(
        Stream.concat(Stream.of(stored), own.stream().map(TableHour::workload)).toList(), now);
  }

  @Override
  public void close() {
    writer.shutdown();
    flush();
  }
}
