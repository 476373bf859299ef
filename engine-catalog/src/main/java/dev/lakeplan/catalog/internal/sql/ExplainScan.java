package dev.lakeplan.catalog.internal.sql;

import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.PruningReport.Amount;
import dev.lakeplan.planner.ScanRequest;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The option {@code plan --explain} as a procedure, which returns a row for each stage. */
public final class ExplainScan {
  public static final String NAME = "explain_scan";
  public static final String COLUMNS =
      """
      stage STRING, manifests BIGINT, files BIGINT, `bytes` BIGINT,
      removed_manifests BIGINT, removed_files BIGINT, removed_bytes BIGINT""";

  private static final Amount NOTHING = new Amount(0, 0, 0);

  private ExplainScan() {}

  /** Explains a scan of the current snapshot. */
  public static List<@Nullable Object[]> call(
      Table table, @Nullable String filter, boolean caseSensitive) {
    ScanRequest.Builder request = ScanRequest.builder().caseSensitive(caseSensitive);
    if (filter != null) {
      request.filter(Filter.parse(filter));
    }
    PruningReport report = LakeplanTable.latest(table).explain(request.build());
    List<@Nullable Object[]> rows = new ArrayList<>();
    Amount left = report.total();
    rows.add(row("total", left, NOTHING));
    for (PruningReport.Stage stage : report.stages()) {
      Amount removed = stage.removed();
      left =
          new Amount(
              left.manifests() - removed.manifests(),
              left.files() - removed.files(),
              left.bytes() - removed.bytes());
      rows.add(row(stage.name(), left, removed));
    }
    rows.add(row("planned", report.planned(), NOTHING));
    return rows;
  }

  private static Object[] row(String stage, Amount left, Amount removed) {
    return new Object[] {
      stage,
      left.manifests(),
      left.files(),
      left.bytes(),
      removed.manifests(),
      removed.files(),
      removed.bytes()
    };
  }
}
