package dev.lakeplan.cleanup.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.internal.Durations;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.iceberg.internal.catalog.ForwardingOperations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Decides which snapshots expire: those that Iceberg's expiry removes, and that nobody needs. */
final class Retention {
  private static final String CONSUMER_AGE = "lakeplan.expire.consumer-max-age";
  private static final String FLINK_AGE = "lakeplan.expire.flink-max-age";
  private static final long NO_SNAPSHOT = -1;

  /** The outcome, where {@code next} is the metadata without the expired snapshots. */
  record Decision(Set<Long> expired, TableMetadata next, List<String> warnings) {}

  private final long now = System.currentTimeMillis();
  private final CleanedTable source;
  private final Version start;
  private final ExpireRequest request;
  private @Nullable Set<Long> held;
  private List<Surroundings.Reader> readers = List.of();

  Retention(CleanedTable source, Version start, ExpireRequest request) {
    this.source = source;
    this.start = start;
    this.request = request;
  }

  /** The age from which snapshots expire, unless their branch has its own. */
  Duration age() {
    return request
        .olderThan()
        .orElseGet(
            () ->
                Duration.ofMillis(
                    start
                        .metadata()
                        .propertyAsLong(
                            TableProperties.MAX_SNAPSHOT_AGE_MS,
                            TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT)));
  }

  /** Decides for a version of the table. Only the snapshots that pass the test may go. */
  Decision decide(TableMetadata base, Predicate<Long> mayGo) {
    TableMetadata proposed = byIceberg(base);
    Set<Long> expired =
        base.snapshots().stream()
            .map(Snapshot::snapshotId)
            .filter(id -> proposed.snapshot(id) == null)
            .collect(Collectors.toCollection(HashSet::new));
    int proposedCount = expired.size();
    expired.removeIf(mayGo.negate());
    List<String> warnings = expired.isEmpty() ? List.of() : spareNeeded(base, expired);
    if (expired.size() == proposedCount) {
      return new Decision(expired, proposed, warnings);
    }
    TableMetadata.Builder next = TableMetadata.buildFrom(base);
    base.refs().keySet().stream().filter(ref -> proposed.ref(ref) == null).forEach(next::removeRef);
    return new Decision(expired, next.removeSnapshots(expired).build(), warnings);
  }

  /** Runs Iceberg's expiry against a table in memory. */
  private TableMetadata byIceberg(TableMetadata base) {
    AtomicReference<TableMetadata> result = new AtomicReference<>(base);
    TableOperations inMemory =
        new ForwardingOperations(new StaticTableOperations(base, start.table().io())) {
          @Override
          public TableMetadata refresh() {
            return base;
          }

          @Override
          public void commit(TableMetadata from, TableMetadata next) {
            result.set(next);
          }
        };
    ExpireSnapshots expiry = new BaseTable(inMemory, start.name()).expireSnapshots();
    request.olderThan().ifPresent(age -> expiry.expireOlderThan(now - age.toMillis() + 1));
    request.retainLast().ifPresent(expiry::retainLast);
    expiry.cleanupLevel(ExpireSnapshots.CleanupLevel.NONE).commit();
    return requireNonNull(result.get());
  }

  /** Takes from the set what jobs and readers need, and says why. */
  private List<String> spareNeeded(TableMetadata base, Set<Long> expired) {
    if (held == null) {
      // Once is enough: a later job or reader starts from a snapshot that is not expiring.
      readers = source.surroundings().readers(base);
      held = source.holds(base).read(!request.dryRun());
    }
    Map<Long, List<Snapshot>> children =
        base.snapshots().stream()
            .collect(
                Collectors.groupingBy(
                    each -> Objects.requireNonNullElse(each.parentId(), NO_SNAPSHOT)));
    List<String> warnings = new ArrayList<>();
    for (long id : held) {
      spare(expired, from(id, base, children), "a running job", warnings);
    }
    spare(
        expired,
        forFlink(base),
        "a Flink job, which finds its checkpoint by them (" + FLINK_AGE + ")",
        warnings);
    long oldestUnread = now - ageIn(base, CONSUMER_AGE, "7d").toMillis();
    for (Surroundings.Reader reader : readers) {
      List<Snapshot> unread = from(reader.snapshotId(), base, children);
      spare(
          expired,
          unread.stream().filter(each -> lastNeededAt(each, children) >= oldestUnread).toList(),
          "the consumer " + reader.name(),
          warnings);
    }
    long recently = now - Math.min(request.grace().toMillis(), age().toMillis());
    if (!request.grace().isZero()) {
      expired.removeIf(
          id ->
              children.getOrDefault(id, List.of()).stream()
                  .anyMatch(child -> child.timestampMillis() > recently));
    }
    for (Surroundings.Reader reader : readers) {
      if (children.getOrDefault(reader.snapshotId(), List.of()).stream()
          .anyMatch(next -> expired.contains(next.snapshotId()))) {
        warnings.add(
            "The consumer %s loses its place, since what it has not read is older than %s allows"
                .formatted(reader.name(), CONSUMER_AGE));
      }
    }
    return warnings;
  }

  /** A reader of changes needs a snapshot for as long as a child that changes its rows. */
  private static long lastNeededAt(Snapshot snapshot, Map<Long, List<Snapshot>> children) {
    return children.getOrDefault(snapshot.snapshotId(), List.of()).stream()
        .filter(
            child ->
                !DataOperations.APPEND.equals(child.operation())
                    && !DataOperations.REPLACE.equals(child.operation()))
        .mapToLong(Snapshot::timestampMillis)
        .reduce(snapshot.timestampMillis(), Math::max);
  }

  private static void spare(
      Set<Long> expired, List<Snapshot> needed, String user, List<String> warnings) {
    int before = expired.size();
    needed.forEach(snapshot -> expired.remove(snapshot.snapshotId()));
    int spared = before - expired.size();
    if (spared > 0) {
      warnings.add(
          (spared == 1 ? "1 snapshot stays for " : spared + " snapshots stay for ") + user);
    }
  }

  /** A snapshot, unless it has expired, and all that descend from it. */
  private static List<Snapshot> from(
      long id, TableMetadata table, Map<Long, List<Snapshot>> children) {
    List<Snapshot> found = new ArrayList<>(children.getOrDefault(id, List.of()));
    for (int i = 0; i < found.size() && found.size() <= table.snapshots().size(); i++) {
      found.addAll(children.getOrDefault(found.get(i).snapshotId(), List.of()));
    }
    Stream.ofNullable(table.snapshot(id)).forEach(found::add);
    return found;
  }

  /**
   * A restored job walks from the head of its branch to its last commit, so all between must stay.
   */
  private List<Snapshot> forFlink(TableMetadata table) {
    long oldest = now - ageIn(table, FLINK_AGE, "30d").toMillis();
    List<Snapshot> needed = new ArrayList<>();
    for (SnapshotRef ref : table.refs().values().stream().filter(SnapshotRef::isBranch).toList()) {
      Set<String> writers = new HashSet<>();
      List<Snapshot> passed = new ArrayList<>();
      for (Snapshot each : SnapshotUtil.ancestorsOf(ref.snapshotId(), table::snapshot)) {
        passed.add(each);
        Map<String, String> summary = Objects.requireNonNullElse(each.summary(), Map.of());
        if (summary.containsKey("flink.job-id")
            && writers.add(summary.get("flink.job-id") + " " + summary.get("flink.operator-id"))
            && each.timestampMillis() >= oldest) {
          needed.addAll(passed);
          passed.clear();
        }
      }
    }
    return needed;
  }

  private Duration ageIn(TableMetadata table, String property, String usual) {
    try {
      return Durations.parse(table.property(property, usual));
    } catch (IllegalArgumentException e) {
      throw new InvalidOptionsException(
          "The property %s of %s: %s".formatted(property, start.name(), e.getMessage()));
    }
  }
}
