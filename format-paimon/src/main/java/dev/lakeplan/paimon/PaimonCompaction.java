package dev.lakeplan.paimon;

import dev.lakeplan.batch.SubTask;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.compaction.spi.CompactionSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;

/** A Paimon table's side of a compaction. */
record PaimonCompaction(PaimonTable table) implements CompactableTable {
  @Override
  public String name() {
    return table.name();
  }

  /** The schema is read last, so that it has every column of the snapshot's files. */
  @Override
  public Optional<CompactionSpec.Pin> pin() {
    Optional<Snapshot> snapshot = table.latest().latestSnapshot();
    TableSchema schema = table.latest().schema();
    UnpreservedFeatures.refuse(name(), schema);
    return snapshot.map(each -> new CompactionSpec.Pin(each.id(), schema.id()));
  }

  @Override
  public long targetFileBytes() {
    FileStoreTable latest = table.latest();
    return latest.coreOptions().targetFileSize(!latest.primaryKeys().isEmpty());
  }

  @Override
  public Set<String> partitionKeys() {
    return new TreeSet<>(table.latest().partitionKeys());
  }

  @Override
  public void checkCanCommit() {
    table.forCommit();
  }

  @Override
  public Work start(CompactionSpec spec, SubTask task) {
    return new CompactionWork(forRewriting(spec), spec, task);
  }

  private FileStoreTable forRewriting(CompactionSpec spec) {
    FileStoreTable latest = table.latest();
    TableSchema pinned = latest.schemaManager().schema(spec.pin().schemaId());
    Map<String, String> options = PaimonTable.optionsOf(pinned);
    options.put(CoreOptions.PATH.key(), latest.location().toString());
    options.put(CoreOptions.TARGET_FILE_SIZE.key(), Long.toString(spec.targetFileBytes()));
    options.remove(CoreOptions.COMPACTION_FORCE_REWRITE_ALL_FILES.key());
    // A file that was skipped would be replaced all the same, and its rows lost for good.
    options.remove(CoreOptions.SCAN_IGNORE_CORRUPT_FILE.key());
    options.remove(CoreOptions.SCAN_IGNORE_LOST_FILE.key());
    return latest.copy(pinned.copy(options));
  }

  @Override
  public Published commit(CompactionSpec spec, List<String> committables) {
    FileStoreTable latest = table.forCommit();
    UnpreservedFeatures.refuse(name(), latest.schema());
    List<BucketChange> changes =
        committables.stream().flatMap(text -> BucketChange.decode(text).stream()).toList();
    long snapshotId = new CompactionCommit(latest, spec, changes).publish();
    return new Published(
        snapshotId, changes.stream().mapToLong(BucketChange::droppedVectorFiles).sum());
  }

  @Override
  public void discard(String committable) {
    FileStoreTable latest = table.latest();
    BucketChange.decode(committable).forEach(change -> change.discard(latest));
  }
}
