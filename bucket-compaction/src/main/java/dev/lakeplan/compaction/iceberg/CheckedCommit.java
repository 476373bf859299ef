package dev.lakeplan.compaction.iceberg;

import dev.lakeplan.iceberg.internal.ForwardingOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Checks each attempt at a commit for two kinds of damage that Iceberg's validation lets through.
 */
final class CheckedCommit extends ForwardingOperations {
  private final Snapshot pinned;

  CheckedCommit(TableOperations table, Snapshot pinned) {
    super(table);
    this.pinned = pinned;
  }

  @Override
  @SuppressWarnings("deprecation") // Its successor needs a table that has the snapshot already.
  public void commit(TableMetadata base, TableMetadata metadata) {
    // The first commit after an upgrade gives rows their ids, which the new files would not have.
    ValidationException.check(
        pinned.firstRowId() != null || base.currentSnapshot().firstRowId() == null,
        "Its rows were given ids");
    // Iceberg drops deletes that are older than every file that stays, and overlooks the new files.
    for (DeleteFile dropped : metadata.currentSnapshot().removedDeleteFiles(io())) {
      ValidationException.check(
          dropped.content() != FileContent.EQUALITY_DELETES
              || dropped.dataSequenceNumber() <= pinned.sequenceNumber(),
          "The commit would have dropped the new deletes in %s",
          dropped.location());
    }
    super.commit(base, metadata);
  }
}
