package dev.lakeplan.distribution.warm;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.server.Failures;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.planner.ScanPlanner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Indexes chosen tables after each commit. It polls the catalog, so it also sees the commits of
 * other replicas and engines. One thread takes the tables in turn, which leaves the rest to
 * queries.
 */
public final class IndexKeeper implements AutoCloseable {
  /** How a kept table stood when it was last looked at. */
  public enum State {
    /** Its current snapshot is indexed. */
    INDEXED,
    /** It is being indexed, or waits for its first turn. */
    PENDING,
    /** It is missing, or cannot be read. */
    FAILING
  }

  private static final Logger LOG = LoggerFactory.getLogger(IndexKeeper.class);
  private static final int POLLS_BEFORE_FIRST_SWEEP = 10;
  private static final int POLLS_BETWEEN_SWEEPS = 60;
  private static final int SECONDS_TO_STOP = 5;

  /** An entry such as {@code db.*}, and the tables that it stood for when last listed. */
  private record Wildcard(
      Namespace namespace, RecurringFailure failure, List<TableIdentifier> tables) {}

  private final long intervalMillis;
  private final boolean sweeps;
  private final Supplier<Warehouse> warehouse;
  private final ScanPlanner planner;
  private final Secrets secrets;
  private final MarkedTables marked;
  private final Set<TableIdentifier> named = new LinkedHashSet<>();
  private final List<Wildcard> wildcards = new ArrayList<>();
  private final Map<TableIdentifier, KeptTable> kept = new ConcurrentHashMap<>();
  private final AtomicLong updates = new AtomicLong();
  private final AtomicLong polls = new AtomicLong();
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(
          2,
          new ThreadFactoryBuilder().setNameFormat("lakeplan-keeper-%d").setDaemon(true).build());

  /**
   * Makes a keeper that has not started.
   *
   * @param tables dotted names, of which the last part may be {@code *}
   * @param sweeps whether to search the catalog for tables that are marked by their property
   * @param warehouse opens the warehouse on first use, which may fail for a while
   */
  IndexKeeper(
      List<String> tables,
      Duration interval,
      boolean sweeps,
      Supplier<Warehouse> warehouse,
      ScanPlanner planner,
      Secrets secrets) {
    this.intervalMillis = Math.max(1, interval.toMillis());
    this.sweeps = sweeps;
    this.warehouse = warehouse;
    this.planner = planner;
    this.secrets = secrets;
    this.marked = new MarkedTables(warehouse, secrets, threads::isShutdown);
    for (String entry : new LinkedHashSet<>(tables)) {
      TableIdentifier name = TableIdentifier.parse(entry);
      if (name.name().equals("*")) {
        wildcards.add(new Wildcard(name.namespace(), failureOf(entry), new ArrayList<>()));
      } else {
        named.add(name);
      }
    }
  }

  /** Closing interrupts the work, which then fails in any way. That needs no warning. */
  private RecurringFailure failureOf(String subject) {
    return new RecurringFailure(
        failure -> {
          if (!threads.isShutdown()) {
            LOG.warn(
                "Cannot keep {} indexed: {}", subject, secrets.hideIn(Failures.describe(failure)));
          }
        });
  }

  /** Starts to poll, in the background. */
  @SuppressWarnings("FutureReturnValueIgnored") // Both handle their failures, and run until closed.
  public void start() {
    if (!sweeps && named.isEmpty() && wildcards.isEmpty()) {
      return;
    }
    threads.scheduleWithFixedDelay(this::poll, 0, intervalMillis, MILLISECONDS);
    if (sweeps) {
      threads.scheduleWithFixedDelay(
          marked::sweep,
          POLLS_BEFORE_FIRST_SWEEP * intervalMillis,
          POLLS_BETWEEN_SWEEPS * intervalMillis,
          MILLISECONDS);
    }
  }

  /** How many tables are in a state. A namespace that cannot be listed counts as one that fails. */
  public long tables(State state) {
    long unlisted = wildcards.stream().filter(wildcard -> wildcard.failure().exists()).count();
    return kept.values().stream().filter(table -> table.state() == state).count()
        + (state == State.FAILING ? unlisted : 0);
  }

  /** The tables whose property asked for upkeep when the catalog was last searched. */
  public Set<TableIdentifier> markedForUpkeep() {
    return marked.forUpkeep();
  }

  /** How often a table was found changed, and indexed. */
  public long updates() {
    return updates.get();
  }

  /** How often all the tables were looked at. */
  public long polls() {
    return polls.get();
  }

  private void poll() {
    Set<TableIdentifier> configured = new LinkedHashSet<>(named);
    for (Wildcard wildcard : wildcards) {
      if (threads.isShutdown()) {
        return;
      }
      configured.addAll(list(wildcard));
    }
    Set<TableIdentifier> all = new LinkedHashSet<>(configured);
    all.addAll(marked.found());
    kept.keySet().retainAll(all);
    all.forEach(
        name ->
            kept.computeIfAbsent(name, added -> new KeptTable(() -> failureOf(added.toString()))));
    for (TableIdentifier name : all) {
      if (threads.isShutdown()) {
        return;
      }
      poll(name, Objects.requireNonNull(kept.get(name)), configured.contains(name));
    }
    polls.incrementAndGet();
  }

  private void poll(TableIdentifier name, KeptTable state, boolean configured) {
    try {
      Table table = warehouse.get().current(name);
      if (!configured && !MarkedTables.isMarked(table)) {
        marked.forget(name);
      } else if (state.update(table, planner)) {
        updates.incrementAndGet();
      }
    } catch (NoSuchTableException e) {
      marked.forget(name);
      if (named.contains(name)) {
        state.lookupFailed(e);
      }
    } catch (RuntimeException | Error e) {
      state.lookupFailed(e);
    }
  }

  private List<TableIdentifier> list(Wildcard wildcard) {
    try {
      List<TableIdentifier> tables = warehouse.get().tables().listTables(wildcard.namespace());
      wildcard.tables().clear();
      wildcard.tables().addAll(tables);
      wildcard.failure().clear();
    } catch (RuntimeException | Error e) {
      wildcard.failure().report(e);
    }
    return wildcard.tables();
  }

  /** Stops, after the few manifests that are being read. */
  @Override
  public void close() {
    if (threads.isShutdown()) {
      return;
    }
    threads.shutdownNow();
    try {
      if (!threads.awaitTermination(SECONDS_TO_STOP, SECONDS)) {
        LOG.warn("Indexing still waits for storage or the catalog, and is left behind");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
