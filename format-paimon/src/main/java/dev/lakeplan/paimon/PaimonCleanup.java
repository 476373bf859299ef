package dev.lakeplan.paimon;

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
import dev.lakeplan.cleanup.internal.Sweep;
import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.paimon.operation.LocalOrphanFilesClean;

/**
 * A Paimon table's side of expiry and clean-up. In both, Paimon's own code only proposes files.
 * They are deleted once {@link ReachedFiles} has found that no snapshot, tag or branch needs them.
 */
record PaimonCleanup(PaimonTable table) implements CleanableTable {
  private static final Pattern INNER_TABLE =
      Pattern.compile("(?!branch/branch-[^/]*/schema/).+/schema/schema-\\d+");
  private static final Pattern DATA_FILE = Pattern.compile("(.*/)?bucket-[^/]+/[^/]+");

  @Override
  public ExpireReport expire(ExpireRequest request, Workspace workspace, Progress progress) {
    return new PaimonExpiry(this, request).run(workspace, progress);
  }

  @Override
  public SnapshotCount snapshots(ExpireRequest request) {
    return new PaimonExpiry(this, request.withDryRun()).count();
  }

  @Override
  public Hold hold() {
    Long latest = table.latest().snapshotManager().latestSnapshotId();
    return latest == null ? Hold.NONE : holds().take(latest);
  }

  Holds holds() {
    return new Holds(table.address().storage(), table.ownFolder());
  }

  /** Paimon has no such option of its own, but a user who sets Iceberg's means the same. */
  void checkAllowsDeletion() {
    if ("false".equalsIgnoreCase(table.latest().options().get("gc.enabled"))) {
      throw new UnsafeDeletionException(table.name(), "its option gc.enabled is false", null);
    }
  }

  @Override
  public CleanReport clean(CleanRequest request, Workspace workspace, Progress progress) {
    checkAllowsDeletion();
    Location root = table.address().location();
    try (Sweep sweep =
        new Sweep(
            table.name(),
            table.address().storage(),
            root,
            DATA_FILE.asMatchPredicate(),
            request,
            workspace,
            progress)) {
      sweep.list(
          (path, file) -> {
            if (INNER_TABLE.matcher(path).matches()) {
              throw new UnsafeDeletionException(
                  table.name(),
                  "its folder holds " + path + ", which belongs to another table",
                  null);
            }
          });
      Set<Location> unused = proposedByPaimon();
      Set<String> reached = ReachedFiles.among(unused, table, id -> true);
      return sweep.delete(
          path -> {
            Location file = root.resolve(path);
            return unused.contains(file) && !reached.contains(file.name());
          },
          List.of());
    }
  }

  /** Files of any age, since the sweep judges that. */
  private Set<Location> proposedByPaimon() {
    try {
      return new LocalOrphanFilesClean(table.latest(), Long.MAX_VALUE, true)
          .clean().getDeletedFilesPath().stream()
              .map(BridgedFileIO::locationOf)
              .collect(Collectors.toSet());
    } catch (IOException | ExecutionException | RuntimeException e) {
      throw ReachedFiles.unreadable(table, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted");
    }
  }
}
