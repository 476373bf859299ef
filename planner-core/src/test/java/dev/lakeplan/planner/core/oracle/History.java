package dev.lakeplan.planner.core.oracle;

import dev.lakeplan.planner.core.oracle.Contents.Data;
import dev.lakeplan.planner.core.oracle.Contents.Delete;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.DeleteFileSet;

/** A table in memory that grows by random commits, and what each of its snapshots holds. */
final class History {
  private static final String MAIN = SnapshotRef.MAIN_BRANCH;

  private final Dice dice;
  private final Evolution evolution;
  private final Table table;
  private final RandomFiles files;
  private final boolean large;
  private final Map<Long, Contents> contents = new LinkedHashMap<>();
  private final Map<Long, List<Data>> appended = new HashMap<>();
  private final List<String> log = new ArrayList<>();

  History(Dice dice) {
    this.dice = dice;
    this.evolution = new Evolution(dice, emptyCatalog());
    this.table = evolution.table();
    this.files = new RandomFiles(dice, table);
    this.large = dice.percent(10);
    log.add("create v%d %s".formatted(formatVersion(), table.schema().asStruct()));
    for (int fields = dice.oneOf(0, 1, 1, 2, 3); fields > 0; fields--) {
      log.add(evolution.addPartitionField());
    }
    if (large) {
      log.add(append(MAIN, dice.oneOf(64, 128, 129, dice.between(200, 400))));
    }
  }

  static InMemoryCatalog emptyCatalog() {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("oracle", Map.of(CatalogProperties.WAREHOUSE_LOCATION, "mem://warehouse"));
    catalog.createNamespace(Namespace.of("db"));
    return catalog;
  }

  Table table() {
    return table;
  }

  int formatVersion() {
    return evolution.formatVersion();
  }

  /** Whether some manifest has more entries than one word of a bitmap covers. */
  boolean isLarge() {
    return large;
  }

  /** The snapshots that have not expired, oldest first. */
  List<Snapshot> snapshots() {
    return contents.keySet().stream().map(table::snapshot).filter(Objects::nonNull).toList();
  }

  Contents contentsOf(Snapshot snapshot) {
    return snapshot == null ? Contents.EMPTY : contents.get(snapshot.snapshotId());
  }

  List<DataFile> filesEverAdded() {
    return contents.values().stream()
        .flatMap(snapshot -> snapshot.data().stream())
        .map(Data::file)
        .toList();
  }

  /** The files appended after one snapshot, up to and including another. */
  Contents appendedBetween(long start, Snapshot end) {
    List<Data> added = new ArrayList<>();
    for (Long id = end.snapshotId(); id != start; id = table.snapshot(id).parentId()) {
      added.addAll(appended.getOrDefault(id, List.of()));
    }
    return new Contents(added, List.of());
  }

  /** A snapshot's number in the log. Its id differs from run to run. */
  String nameOf(long snapshotId) {
    return "#" + List.copyOf(contents.keySet()).indexOf(snapshotId);
  }

  void advance(int steps) {
    for (int i = 0; i < steps; i++) {
      log.add(dice.percent(30) ? evolve() : write());
    }
  }

  @Override
  public String toString() {
    return String.join("\n", log);
  }

  private String evolve() {
    return switch (dice.between(0, 12)) {
      case 0, 1 -> evolution.addPartitionField();
      case 2 -> evolution.dropPartitionField();
      case 3, 4 -> evolution.addColumn();
      case 5, 6 -> evolution.renameColumn();
      case 7 -> evolution.dropColumn();
      case 8, 9 -> evolution.promoteColumn();
      case 10, 11 -> formatVersion() < 3 ? evolution.upgrade() : evolution.dropColumn();
      default -> dice.percent(50) ? evolution.sort() : evolution.changeCodec();
    };
  }

  private String write() {
    String branch = table.currentSnapshot() != null && dice.percent(12) ? "side" : MAIN;
    if (!branch.equals(MAIN) && table.snapshot(branch) == null) {
      table.manageSnapshots().createBranch(branch).commit();
    }
    if (contentsOf(table.snapshot(branch)).data().isEmpty()) {
      return append(branch, dice.between(4, 12));
    }
    if (!mayRewriteManifests()) {
      return dice.percent(80) ? append(branch, dice.between(1, 10)) : rollBack();
    }
    return switch (dice.between(0, 15)) {
      case 0, 1, 2, 3, 4 -> append(branch, large && dice.percent(15) ? 70 : dice.between(1, 10));
      case 5, 6, 7, 8, 9 -> formatVersion() > 1 ? deleteRows(branch) : append(branch, 5);
      case 10, 11 -> overwrite(branch);
      case 12 -> rewriteFiles(branch);
      case 13 -> rewriteManifests();
      case 14 -> rollBack();
      default -> expire();
    };
  }

  private String append(String branch, int count) {
    List<Data> added = files.data(count);
    boolean fast = dice.percent(60) || !mayRewriteManifests();
    AppendFiles append = fast ? table.newFastAppend() : table.newAppend();
    added.forEach(data -> append.appendFile(data.file()));
    String name = commit(append, branch, contentsOf(table.snapshot(branch)), added, List.of());
    return "%s %s append of %d".formatted(name, fast ? "fast" : "merging", count);
  }

  private String overwrite(String branch) {
    Contents before = contentsOf(table.snapshot(branch));
    List<Data> gone = dice.some(before.data(), large ? 40 : 3);
    if (dice.percent(50)) {
      DeleteFiles delete = table.newDelete();
      gone.forEach(data -> delete.deleteFile(data.path()));
      return commit(delete, branch, before.without(gone, List.of()), List.of(), List.of())
          + " delete of "
          + gone.size();
    }
    List<Data> added = files.data(dice.between(1, 3));
    OverwriteFiles overwrite = table.newOverwrite();
    asListed(gone, branch).forEach(overwrite::deleteFile);
    added.forEach(data -> overwrite.addFile(data.file()));
    return commit(overwrite, branch, before.without(gone, List.of()), added, List.of())
        + " overwrite of "
        + gone.size();
  }

  /** Replaces files with others that keep an old sequence number, as compaction does. */
  private String rewriteFiles(String branch) {
    Snapshot parent = table.snapshot(branch);
    Contents before = contentsOf(parent);
    List<Data> gone = dice.some(before.data(), 3);
    int rowsGone = gone.stream().mapToInt(data -> data.rows().size()).sum();
    List<Data> added =
        files.data(1).stream().filter(data -> data.rows().size() <= rowsGone).toList();
    long sequenceNumber = gone.get(0).sequenceNumber();
    RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(parent.snapshotId());
    asListed(gone, branch).forEach(rewrite::deleteFile);
    added.forEach(data -> rewrite.addFile(data.file()));
    if (formatVersion() > 1) {
      rewrite.dataSequenceNumber(sequenceNumber);
    }
    Contents after = before.without(gone, List.of()).with(added, List.of(), sequenceNumber);
    return commit(rewrite, branch, after, List.of(), List.of()) + " rewrite of " + gone.size();
  }

  private String deleteRows(String branch) {
    Snapshot parent = table.snapshot(branch);
    Contents before = contentsOf(parent);
    List<Data> added = dice.percent(30) ? files.data(dice.between(1, 3)) : List.of();
    List<Data> live = Stream.concat(before.data().stream(), added.stream()).toList();
    List<Data> targets = live.stream().filter(data -> !lostItsType(data.file())).toList();
    if (targets.isEmpty()) {
      return append(branch, 4);
    }
    List<Delete> deletes = new ArrayList<>();
    List<Data> vectored = new ArrayList<>();
    for (Data target : dice.some(targets, large ? 90 : 5)) {
      PartitionSpec spec = table.specs().get(target.file().specId());
      if (dice.percent(large ? 15 : 40)) {
        deletes.add(files.keysLike(target, dice.percent(30) ? unpartitionedOr(spec) : spec));
      } else if (formatVersion() > 2) {
        vectored.add(target);
      } else {
        deletes.add(
            dice.percent(50) ? files.positionsOf(target) : files.positionsNear(target, live));
      }
    }
    deletes.addAll(files.vectors(vectored, before));
    List<Delete> replaced =
        vectored.stream().flatMap(data -> before.vectorOf(data).stream()).toList();
    RowDelta delta = table.newRowDelta().validateFromSnapshot(parent.snapshotId());
    added.forEach(data -> delta.addRows(data.file()));
    deletes.forEach(delete -> delta.addDeletes(delete.file()));
    deletesAsListed(replaced, parent).forEach(delta::removeDeletes);
    return "%s row delta of %d deletes (%d vectors) and %d data files"
        .formatted(
            commit(delta, branch, before.without(List.of(), replaced), added, deletes),
            deletes.size(),
            vectored.size(),
            added.size());
  }

  private String rewriteManifests() {
    Contents before = contentsOf(table.currentSnapshot());
    int clusters = dice.between(1, 3);
    table
        .rewriteManifests()
        .clusterBy(file -> file.fileSizeInBytes() % clusters)
        .scanManifestsWith(SameThread.EXECUTOR)
        .commit();
    contents.put(table.currentSnapshot().snapshotId(), before);
    return nameOf(table.currentSnapshot().snapshotId()) + " manifest rewrite";
  }

  private String rollBack() {
    long id = dice.pick(snapshots()).snapshotId();
    table.manageSnapshots().setCurrentSnapshot(id).commit();
    return "roll back to " + nameOf(id);
  }

  private String expire() {
    List<Snapshot> unreferenced =
        snapshots().stream()
            .filter(
                old ->
                    table.refs().values().stream()
                        .noneMatch(ref -> ref.snapshotId() == old.snapshotId()))
            .toList();
    if (unreferenced.isEmpty()) {
      return append(MAIN, 3);
    }
    long id = dice.pick(unreferenced).snapshotId();
    table
        .expireSnapshots()
        .expireSnapshotId(id)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
    return "expire " + nameOf(id);
  }

  private String commit(
      SnapshotUpdate<?> update,
      String branch,
      Contents kept,
      List<Data> data,
      List<Delete> deletes) {
    update.toBranch(branch);
    update.scanManifestsWith(SameThread.EXECUTOR);
    update.writeManifestsWith(SameThread.EXECUTOR, 1);
    update.commit();
    Snapshot snapshot = table.snapshot(branch);
    contents.put(snapshot.snapshotId(), kept.with(data, deletes, snapshot.sequenceNumber()));
    if (snapshot.operation().equals(DataOperations.APPEND)) {
      appended.put(snapshot.snapshotId(), data);
    }
    return nameOf(snapshot.snapshotId()) + " on " + branch;
  }

  /**
   * When Iceberg rewrites a manifest, it nulls the partition values whose source column is gone.
   * That parts data files from their deletes, and leaves a table that has no right plan.
   */
  private boolean mayRewriteManifests() {
    return contents.values().stream()
        .flatMap(snapshot -> snapshot.deletes().stream())
        .noneMatch(delete -> lostItsType(delete.file()));
  }

  private boolean lostItsType(ContentFile<?> file) {
    PartitionSpec spec = table.specs().get(file.specId());
    return spec.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .anyMatch(
            field ->
                spec.partitionType().field(field.fieldId()).type().typeId() == Type.TypeID.UNKNOWN);
  }

  private PartitionSpec unpartitionedOr(PartitionSpec spec) {
    List<PartitionSpec> global =
        table.specs().values().stream().filter(PartitionSpec::isUnpartitioned).toList();
    return global.isEmpty() ? spec : dice.pick(global);
  }

  /** The files as Iceberg reads them now, which its removals need: partitions may be promoted. */
  private List<DataFile> asListed(List<Data> wanted, String branch) {
    Set<String> paths = wanted.stream().map(Data::path).collect(Collectors.toSet());
    return table.snapshot(branch).dataManifests(table.io()).stream()
        .flatMap(
            manifest ->
                IcebergPlanner.drain(ManifestFiles.read(manifest, table.io(), table.specs()))
                    .stream())
        .filter(file -> paths.contains(file.location()))
        .toList();
  }

  private List<DeleteFile> deletesAsListed(List<Delete> wanted, Snapshot snapshot) {
    DeleteFileSet identities = DeleteFileSet.of(wanted.stream().map(Delete::file).toList());
    return snapshot.deleteManifests(table.io()).stream()
        .flatMap(
            manifest ->
                IcebergPlanner.drain(
                    ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs()))
                    .stream())
        .filter(identities::contains)
        .toList();
  }
}
