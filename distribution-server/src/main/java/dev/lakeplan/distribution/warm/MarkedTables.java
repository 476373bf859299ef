package dev.lakeplan.distribution.warm;

import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.server.Failures;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.upkeep.UpkeepPolicy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables that ask, by a property, to be kept indexed or for upkeep. One slow sweep of the
 * catalog finds both kinds.
 */
final class MarkedTables {
  private static final Logger LOG = LoggerFactory.getLogger(MarkedTables.class);
  private static final String PROPERTY = "lakeplan.keep-indexed";

  /** After each question to the catalog, the sweep rests this many times as long as it took. */
  private static final int REST = 9;

  private final Supplier<Warehouse> warehouse;
  private final Secrets secrets;
  private final BooleanSupplier stopped;
  private final Set<TableIdentifier> found = ConcurrentHashMap.newKeySet();

  private final Set<TableIdentifier> forUpkeep = ConcurrentHashMap.newKeySet();

  MarkedTables(Supplier<Warehouse> warehouse, Secrets secrets, BooleanSupplier stopped) {
    this.stopped = stopped;
    this.warehouse = warehouse;
    this.secrets = secrets;
  }

  static boolean isMarked(Table table) {
    return Boolean.parseBoolean(table.properties().get(PROPERTY));
  }

  Set<TableIdentifier> found() {
    return Set.copyOf(found);
  }

  Set<TableIdentifier> forUpkeep() {
    return Set.copyOf(forUpkeep);
  }

  void forget(TableIdentifier table) {
    found.remove(table);
  }

  void sweep() {
    try {
      Deque<Namespace> waiting = new ArrayDeque<>(children(Namespace.empty()));
      // A catalog without nested namespaces may answer with its top level, whatever the parent.
      Set<Namespace> seen = new HashSet<>(waiting);
      Set<TableIdentifier> wantUpkeep = new HashSet<>();
      while (!waiting.isEmpty()) {
        Namespace namespace = waiting.remove();
        sweep(namespace, wantUpkeep);
        children(namespace).stream().filter(seen::add).forEach(waiting::add);
      }
      forUpkeep.retainAll(wantUpkeep);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void sweep(Namespace namespace, Set<TableIdentifier> wantUpkeep)
      throws InterruptedException {
    for (TableIdentifier table :
        ask(catalog -> catalog.tables().listTables(namespace), List.<TableIdentifier>of())) {
      Map<String, String> properties =
          ask(catalog -> catalog.current(table).properties(), Map.of());
      if (Boolean.parseBoolean(properties.get(PROPERTY))) {
        found.add(table);
      }
      if (UpkeepPolicy.isAskedFor(properties)) {
        forUpkeep.add(table);
        wantUpkeep.add(table);
      }
    }
  }

  private List<Namespace> children(Namespace parent) throws InterruptedException {
    return ask(catalog -> catalog.namespaces().listNamespaces(parent), List.of());
  }

  /** A failure is no warning: nobody is known to want what the sweep cannot read. */
  private <T> T ask(Function<Warehouse, T> question, T ifItFails) throws InterruptedException {
    long start = System.nanoTime();
    T answer = ifItFails;
    try {
      answer = question.apply(warehouse.get());
    } catch (RuntimeException | Error e) {
      LOG.debug(
          "The search for marked tables goes on after: {}", secrets.hideIn(Failures.describe(e)));
    }
    // A catalog's client may have swallowed the interrupt.
    if (stopped.getAsBoolean()) {
      throw new InterruptedException();
    }
    Thread.sleep(1 + Duration.ofNanos(System.nanoTime() - start).multipliedBy(REST).toMillis());
    return answer;
  }
}
