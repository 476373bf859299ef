package dev.lakeplan.planner.core.oracle;

import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.oracle.Contents.Data;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.requests.PlanTableScanRequest;

/**
 * A random scan.
 *
 * @param snapshot what is read; null for a table that has no snapshot
 * @param start the exclusive start of an incremental scan, or null
 * @param schema the schema whose names the filter and the statistics use
 * @param contents the files that the scan would give without a filter
 * @param minRows the number of rows after which the plan may stop, or null
 */
record Scan(
    Kind kind,
    Snapshot snapshot,
    Long start,
    boolean useSnapshotSchema,
    Schema schema,
    Contents contents,
    RandomFilter filter,
    boolean caseSensitive,
    List<Column> stats,
    Long minRows) {

  enum Kind {
    CURRENT,
    AT_SNAPSHOT,
    INCREMENTAL
  }

  static Scan random(Dice dice, History history) {
    Table table = history.table();
    Kind kind =
        table.currentSnapshot() == null
            ? Kind.CURRENT
            : dice.oneOf(
                Kind.CURRENT,
                Kind.CURRENT,
                Kind.CURRENT,
                Kind.AT_SNAPSHOT,
                Kind.AT_SNAPSHOT,
                Kind.INCREMENTAL);
    Snapshot snapshot =
        kind == Kind.CURRENT ? table.currentSnapshot() : dice.pick(history.snapshots());
    if (kind == Kind.INCREMENTAL && snapshot.parentId() == null) {
      kind = Kind.AT_SNAPSHOT;
    }
    Long start = kind == Kind.INCREMENTAL ? dice.pick(startsFor(snapshot, table)) : null;
    Contents contents =
        start == null ? history.contentsOf(snapshot) : history.appendedBetween(start, snapshot);
    boolean useSnapshotSchema = kind != Kind.CURRENT && dice.percent(60);
    // Asked for the current snapshot's schema, clients still send names of either schema.
    boolean currentNames =
        !useSnapshotSchema || (snapshot.equals(table.currentSnapshot()) && dice.percent(50));
    Schema schema = currentNames ? table.schema() : table.schemas().get(snapshot.schemaId());
    boolean caseSensitive = dice.percent(80);
    List<Row> rows = contents.data().stream().map(Data::rows).flatMap(List::stream).toList();
    return new Scan(
        kind,
        snapshot,
        start,
        useSnapshotSchema,
        schema,
        contents,
        RandomFilter.of(dice, table, schema, rows, caseSensitive),
        caseSensitive,
        dice.percent(30) ? dice.some(Column.valuedOf(schema), 3) : List.of(),
        dice.percent(15) ? (Long) dice.oneOf(0L, 1L, 3L, 10L, 150L) : null);
  }

  ScanRequest libraryRequest() {
    ScanRequest.Builder request =
        ScanRequest.builder()
            .filter(filter.asked())
            .caseSensitive(caseSensitive)
            .useSnapshotSchema(useSnapshotSchema)
            .statsFields(statsNames());
    if (kind == Kind.AT_SNAPSHOT) {
      request.snapshot(snapshot.snapshotId());
    } else if (kind == Kind.INCREMENTAL) {
      request.appendsBetween(start, snapshot.snapshotId());
    }
    return minRows == null ? request.build() : request.minRows(minRows).build();
  }

  PlanTableScanRequest restRequest() {
    return PlanTableScanRequest.builder()
        .withFilter(filter.asked())
        .withCaseSensitive(caseSensitive)
        .withUseSnapshotSchema(useSnapshotSchema)
        .withSnapshotId(kind == Kind.AT_SNAPSHOT ? snapshot.snapshotId() : null)
        .withStartSnapshotId(start)
        .withEndSnapshotId(kind == Kind.INCREMENTAL ? snapshot.snapshotId() : null)
        .withStatsFields(statsNames())
        .withMinRowsRequested(minRows)
        .build();
  }

  List<String> statsNames() {
    return stats.stream().map(Column::name).toList();
  }

  String describe(History history) {
    return "%s %s%s, use-snapshot-schema %s, case-sensitive %s, stats %s, min-rows %s%nschema: %s%nfilter: %s"
        .formatted(
            kind,
            start == null ? "" : history.nameOf(start) + " to ",
            snapshot == null ? "(empty)" : history.nameOf(snapshot.snapshotId()),
            useSnapshotSchema,
            caseSensitive,
            statsNames(),
            minRows,
            schema.asStruct(),
            filter.asked());
  }

  /** The snapshot's ancestors. The last of them may have expired. */
  private static List<Long> startsFor(Snapshot end, Table table) {
    List<Long> starts = new ArrayList<>();
    for (Snapshot at = end;
        at != null && at.parentId() != null;
        at = table.snapshot(at.parentId())) {
      starts.add(at.parentId());
    }
    return starts;
  }
}
