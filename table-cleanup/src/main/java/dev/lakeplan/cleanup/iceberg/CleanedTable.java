package dev.lakeplan.cleanup.iceberg;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.cleanup.SnapshotCount;
import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.cleanup.internal.Holds;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.internal.DerivedFiles;
import dev.lakeplan.iceberg.internal.SupportedTables;
import dev.lakeplan.iceberg.internal.avro.CorruptFileException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;

/** An Iceberg table's side of expiry and clean-up. */
record CleanedTable(Supplier<Table> load, FileIO storage, Surroundings surroundings)
    implements CleanableTable {
  @Override
  public ExpireReport expire(ExpireRequest request, Workspace workspace, Progress progress) {
    return new Expiry(this, request, workspace, progress).run();
  }

  @Override
  public long reclaimableBytes(ExpireRequest request, Workspace workspace, Progress progress) {
    return new Expiry(this, request.withDryRun(), workspace, progress).estimate();
  }

  @Override
  public CleanReport clean(CleanRequest request, Workspace workspace, Progress progress) {
    return new OrphanRemoval(this, request, workspace, progress).run();
  }

  @Override
  public SnapshotCount snapshots(ExpireRequest request) {
    Version version = Version.of(load.get());
    Retention retention = new Retention(this, version, request.withDryRun());
    return new SnapshotCount(
        version.metadata().snapshots().size(),
        version.allowsDeletion()
            ? retention.decide(version.metadata(), id -> true).expired().size()
            : 0,
        retention.age());
  }

  @Override
  public Hold hold() {
    TableMetadata table = Version.of(load.get()).metadata();
    return table.currentSnapshot() == null
        ? Hold.NONE
        : holds(table).take(table.currentSnapshot().snapshotId());
  }

  Holds holds(TableMetadata table) {
    return new Holds(storage, Location.of(DerivedFiles.folderOf(table)));
  }

  /** Loads the table from its catalog, and refuses one whose files must not be deleted. */
  Version loadChecked() {
    Version version = Version.of(load.get());
    SupportedTables.check(version.table(), version.name());
    if (!version.allowsDeletion()) {
      throw version.refusal(
          "its property gc.enabled is false, which says that other tables use its files");
    }
    return version;
  }

  /**
   * Reads metadata of the latest version. Another expiry may delete some of it meanwhile, and the
   * step then starts again. Any other file that cannot be read stops the work.
   *
   * @param first the version that the work began with, whose place no other table may have taken
   */
  <T> T readLatest(Version first, Function<Version, T> step) {
    Version version = loadChecked();
    for (int attemptsLeft = 10; ; attemptsLeft--) {
      if (!version.isSameTable(first)) {
        throw first.refusal("it was replaced or moved meanwhile");
      }
      try {
        return step.apply(version);
      } catch (NotFoundException | CorruptFileException e) {
        Version later = loadChecked();
        if (attemptsLeft == 0 || later.hasAllSnapshotsOf(version)) {
          throw new UnsafeDeletionException(
              first.name(), "its metadata cannot be read. " + e.getMessage(), e);
        }
        version = later;
      }
    }
  }
}
