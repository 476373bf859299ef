package dev.lakeplan.catalog.internal.sql;

import dev.lakeplan.batch.Workspace;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.manifestsort.PassReport;
import dev.lakeplan.manifestsort.PassRequest;
import dev.lakeplan.manifestsort.iceberg.IcebergManifests;
import dev.lakeplan.manifestsort.spi.ManifestSortOrder;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The command {@code compact-manifests} as a procedure, which returns one row. */
public final class CompactManifest {
  public static final String NAME = "compact_manifest";
  public static final String COLUMNS =
      """
      table_name STRING, sort_order STRING, sorted BOOLEAN, dry_run BOOLEAN,
      rewritten_manifests INT, rewritten_bytes BIGINT, snapshot_id BIGINT, budget_reached BOOLEAN,
      manifests_before INT, manifests_after INT, bytes_before BIGINT, bytes_after BIGINT,
      small_manifests_before INT, small_manifests_after INT, runs_before INT, runs_after INT,
      warnings ARRAY<STRING>""";

  private CompactManifest() {}

  /** Runs one pass. */
  public static List<@Nullable Object[]> call(
      Table table,
      @Nullable String order,
      @Nullable String maxRewriteSize,
      @Nullable Boolean force,
      @Nullable Boolean dryRun) {
    PassRequest request = PassRequest.ordinary();
    request = Boolean.TRUE.equals(force) ? request.withForce() : request;
    request = Boolean.TRUE.equals(dryRun) ? request.withDryRun() : request;
    request = order == null ? request : request.withOrder(order);
    request = maxRewriteSize == null ? request : request.withMaxRewriteSize(maxRewriteSize);
    ManifestCompactor compactor =
        new ManifestCompactor(
            ServiceLoader.load(ManifestSortOrder.class, ManifestSortOrder.class.getClassLoader()),
            Workspace.defaults());
    return Collections.singletonList(
        row(compactor.run(IcebergManifests.of(LakeplanTable.latest(table)), request)));
  }

  private static @Nullable Object[] row(PassReport report) {
    PassReport.State before = report.before();
    Optional<PassReport.State> after = report.after();
    return new @Nullable Object[] {
      report.table(),
      report.order(),
      report.sorted(),
      report.dryRun(),
      report.rewrittenManifests(),
      report.rewrittenBytes(),
      report.snapshotId().isPresent() ? report.snapshotId().getAsLong() : null,
      report.budgetReached(),
      before.manifests(),
      after.map(PassReport.State::manifests).orElse(null),
      before.bytes(),
      after.map(PassReport.State::bytes).orElse(null),
      before.smallManifests(),
      after.map(PassReport.State::smallManifests).orElse(null),
      before.runs(),
      after.map(PassReport.State::runs).orElse(null),
      report.warnings().toArray(String[]::new)
    };
  }
}
