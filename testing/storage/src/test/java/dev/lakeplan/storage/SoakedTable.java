package dev.lakeplan.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.testing.UpsertedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** One table of the soak test: the one writer that knows its rows, and the checks of readers. */
final class SoakedTable {
  private static final String MAIN = SnapshotRef.MAIN_BRANCH;
  private static final String STEP = "soak.step";

  final TableIdentifier name;
  private final Random random;

  /** The steps that each ref may be at. There are two after a commit whose answer was lost. */
  private final Map<String, Set<Long>> expected = new HashMap<>(Map.of(MAIN, Set.of(0L)));

  SoakedTable(Catalog catalog, String name, int formatVersion, long seed) {
    this.name = TableIdentifier.parse(name);
    this.random = new Random(seed);
    UpsertedTable table =
        UpsertedTable.create(
            catalog,
            name,
            "format-version=" + formatVersion,
            "history.expire.max-snapshot-age-ms=3000",
            "write.metadata.previous-versions-max=10",
            "lakeplan.value-index.column.1=id");
    table.addBallast(200_000);
    table.upsert(0, 1);
  }

  /** Makes one random change. It throws if a replica is down, or the change loses a race. */
  void change(Catalog catalog) {
    UpsertedTable table = new UpsertedTable(catalog.loadTable(name));
    List<Snapshot> written =
        StreamSupport.stream(table.table().snapshots().spliterator(), false)
            .filter(each -> each.summary().containsKey(STEP))
            .toList();
    String ref = (random.nextBoolean() ? "tag" : "branch") + random.nextInt(2);
    int choice = random.nextInt(100);
    if (choice < 2) {
      table.upsert(random.nextInt(100)); // A writer that is killed before its commit.
    } else if (choice < 10 && !written.isEmpty()) {
      moveRef(table.table(), choice < 4 ? MAIN : ref, written.get(random.nextInt(written.size())));
    } else if (choice < 12 && table.table().refs().containsKey(ref)) {
      expected.remove(ref);
      (ref.startsWith("tag")
              ? table.table().manageSnapshots().removeTag(ref)
              : table.table().manageSnapshots().removeBranch(ref))
          .commit();
    } else {
      write(
          table,
          choice < 25 && ref.startsWith("branch") && table.table().refs().containsKey(ref)
              ? ref
              : MAIN);
    }
  }

  private void write(UpsertedTable table, String branch) {
    long step = check(table, branch) + 1;
    RowDelta upsert = table.upsert(step).toBranch(branch).set(STEP, Long.toString(step));
    expecting(branch, step, upsert::commit);
  }

  private void moveRef(Table table, String ref, Snapshot target) {
    ManageSnapshots change = table.manageSnapshots();
    long id = target.snapshotId();
    if (ref.equals(MAIN)) {
      change.setCurrentSnapshot(id);
    } else if (table.refs().containsKey(ref)) {
      return;
    } else if (ref.startsWith("tag")) {
      change.createTag(ref, id);
    } else {
      change.createBranch(ref, id);
    }
    expecting(ref, Long.parseLong(target.summary().get(STEP)), change::commit);
  }

  private void expecting(String ref, long step, Runnable commit) {
    expected.computeIfPresent(
        ref,
        (unused, steps) ->
            Stream.concat(steps.stream(), Stream.of(step)).collect(Collectors.toSet()));
    commit.run();
    expected.put(ref, Set.of(step));
  }

  /** Asserts that a ref has the rows of its last acknowledged commit. */
  private long check(UpsertedTable table, String ref) {
    long step = table.stepAt(table.table().snapshot(ref).snapshotId());
    assertThat(step).as("%s of %s", ref, name).isIn(expected.getOrDefault(ref, Set.of(step)));
    expected.put(ref, Set.of(step));
    return step;
  }

  /** Reads a snapshot, which may lack a file only if it has expired meanwhile. */
  void read(Catalog catalog, Random reader) {
    UpsertedTable table = new UpsertedTable(catalog.loadTable(name));
    List<Snapshot> all =
        StreamSupport.stream(table.table().snapshots().spliterator(), false).toList();
    Snapshot snapshot = all.get(reader.nextInt(all.size()));
    try {
      long step = table.stepAt(snapshot.snapshotId());
      assertThat(snapshot.summary().getOrDefault(STEP, "" + step)).isEqualTo("" + step);
    } catch (RuntimeException e) {
      if (catalog.loadTable(name).snapshot(snapshot.snapshotId()) != null) {
        throw new AssertionError(
            "The retained snapshot " + snapshot.snapshotId() + " of " + name + " cannot be read",
            e);
      }
    }
  }

  /** Once all is quiet, checks every ref and every snapshot. */
  void checkAll(UpsertedTable table) {
    List.copyOf(expected.keySet()).forEach(ref -> check(table, ref));
    table.snapshotIds().forEach(table::stepAt);
  }
}
