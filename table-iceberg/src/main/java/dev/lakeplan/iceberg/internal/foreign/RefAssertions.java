package dev.lakeplan.iceberg.internal.foreign;

import dev.lakeplan.iceberg.internal.catalog.ForwardingOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/**
 * Makes the expiry of snapshots in a REST catalog fail if a branch or a tag has moved meanwhile.
 *
 * <p>Iceberg's client sends such a commit without a requirement. After a rollback to one of the
 * expiring snapshots, the server would drop the main branch with it. The client asserts only the
 * refs that a commit sets, so this sets each to what it is, which changes nothing on the server.
 */
final class RefAssertions extends ForwardingOperations {
  RefAssertions(TableOperations table) {
    super(table);
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next) {
    delegate.commit(base, base != null && onlyRemoves(next) ? withAssertions(base, next) : next);
  }

  private static boolean onlyRemoves(TableMetadata next) {
    return next.changes().stream()
            .anyMatch(
                change ->
                    change instanceof MetadataUpdate.RemoveSnapshots
                        || change instanceof MetadataUpdate.RemoveSnapshotRef)
        && next.changes().stream().noneMatch(MetadataUpdate.SetSnapshotRef.class::isInstance);
  }

  /** Only the changes of the result are sent. */
  private static TableMetadata withAssertions(TableMetadata base, TableMetadata next) {
    TableMetadata.Builder bare = TableMetadata.buildFrom(base);
    base.refs().keySet().forEach(bare::removeRef);
    TableMetadata.Builder asserted = TableMetadata.buildFrom(bare.discardChanges().build());
    base.refs().forEach(asserted::setRef);
    next.changes().forEach(change -> change.applyTo(asserted));
    return asserted.build();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return delegate.temp(uncommitted);
  }
}
