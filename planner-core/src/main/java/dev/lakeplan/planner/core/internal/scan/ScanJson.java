package dev.lakeplan.planner.core.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanLimits;
import dev.lakeplan.planner.core.internal.filter.Columns;
import dev.lakeplan.planner.core.internal.filter.Condition;
import dev.lakeplan.planner.core.internal.filter.FilterBinder;
import dev.lakeplan.planner.core.internal.filter.FilterReader;
import dev.lakeplan.planner.core.internal.filter.FilterWriter;
import dev.lakeplan.planner.core.internal.json.JsonFields;
import dev.lakeplan.planner.core.internal.json.JsonOutput;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** The keys by which plan-tasks and plan ids describe their scan. */
public final class ScanJson {
  public static final String START_SNAPSHOT_ID = "start-snapshot-id";

  private static final String END_SNAPSHOT_ID = "end-snapshot-id";
  private static final String SNAPSHOT_ID = "snapshot-id";
  private static final String SCHEMA_ID = "schema-id";
  private static final String FILTER = "filter";
  private static final String STATS_FIELD_IDS = "stats-field-ids";

  private static final String FORMER_PARTITION_IDS = "former-partition-ids";

  public static final String MIN_ROWS = "min-rows-requested";
  public static final Set<String> KEYS =
      Set.of(
          SNAPSHOT_ID,
          START_SNAPSHOT_ID,
          END_SNAPSHOT_ID,
          SCHEMA_ID,
          FILTER,
          STATS_FIELD_IDS,
          FORMER_PARTITION_IDS);

  private final Scan scan;
  private final byte[] filter;

  /** Describes a scan, unless its filter is too long. */
  public ScanJson(Scan scan) {
    this.scan = scan;
    this.filter = scan.filter() == null ? new byte[0] : FilterWriter.toJson(scan.filter());
    if (filter.length > ScanLimits.MAX_FILTER_BYTES) {
      throw new InvalidScanException(
          "The filter is over the limit of " + ScanLimits.MAX_FILTER_BYTES + " bytes of JSON");
    }
  }

  int filterBytes() {
    return filter.length;
  }

  /** The members that the scan needs, each after a comma; perhaps none. */
  public byte[] members(boolean withSnapshot) {
    return JsonOutput.toBytes(
        out -> {
          Snapshot snapshot = scan.snapshot();
          if (snapshot != null && scan.increment() != null) {
            out.key(START_SNAPSHOT_ID)
                .number(scan.increment().start())
                .key(END_SNAPSHOT_ID)
                .number(snapshot.snapshotId());
          } else if (snapshot != null && withSnapshot) {
            out.key(SNAPSHOT_ID).number(snapshot.snapshotId());
          }
          if (needsSchema()) {
            out.key(SCHEMA_ID).number(scan.schema().schemaId());
          }
          if (filter.length > 0) {
            out.key(FILTER).raw(filter);
          }
          writeIds(STATS_FIELD_IDS, scan.statsIds(), out);
          writeIds(FORMER_PARTITION_IDS, scan.formerPartitionIds(), out);
        });
  }

  private static void writeIds(String key, List<Integer> ids, JsonOutput out) {
    if (!ids.isEmpty()) {
      out.key(key).raw(ids.toString().replace(" ", ""));
    }
  }

  /** Tasks as Java objects carry the scan's schema, and partition values of its types. */
  private boolean needsSchema() {
    return filter.length > 0
        || scan.fieldsOfDroppedColumns().findAny().isPresent()
        || (scan.client() == Client.LIBRARY
            && scan.schema().schemaId() != scan.table().currentSchemaId());
  }

  /** The snapshot to scan, or the end of an incremental scan, after checking that the ids agree. */
  public static Optional<Long> snapshotId(JsonFields json) {
    Optional<Long> end = json.number(END_SNAPSHOT_ID);
    if (json.number(START_SNAPSHOT_ID).isPresent() != end.isPresent()) {
      throw new InvalidScanException(
          "An incremental scan needs both " + START_SNAPSHOT_ID + " and " + END_SNAPSHOT_ID);
    }
    if (end.isPresent() && json.number(SNAPSHOT_ID).isPresent()) {
      throw new InvalidScanException(
          "A scan cannot have both " + SNAPSHOT_ID + " and the ids of an incremental scan");
    }
    return end.or(() -> json.number(SNAPSHOT_ID));
  }

  /**
   * Reads a scan back.
   *
   * @param gone the error for a snapshot or schema that the table does not have
   */
  public static Scan read(
      JsonFields json, Table handle, Client client, Function<String, RuntimeException> gone) {
    TableMetadata table = Scan.plannable(handle, client);
    Snapshot snapshot =
        snapshotId(json)
            .map(
                id ->
                    Optional.ofNullable(table.snapshot(id))
                        .orElseThrow(() -> gone.apply("snapshot " + id)))
            .orElse(null);
    AppendRange increment =
        json.number(START_SNAPSHOT_ID)
            .map(start -> AppendRange.of(table, start, requireNonNull(snapshot)))
            .orElse(null);
    int schemaId =
        json.node(SCHEMA_ID).isPresent() ? json.integer(SCHEMA_ID) : table.currentSchemaId();
    Schema schema =
        Optional.ofNullable(table.schemasById().get(schemaId))
            .orElseThrow(() -> gone.apply("schema " + schemaId));
    Condition filter =
        json.node(FILTER)
            .map(
                node ->
                    FilterBinder.bind(
                        Filter.of(FilterReader.read(node, () -> schema)),
                        new Columns(schema, true),
                        client))
            .orElse(null);
    List<Integer> statsIds = json.integers(STATS_FIELD_IDS).stream().distinct().sorted().toList();
    if (statsIds.stream().anyMatch(id -> id < 0 || id > table.lastColumnId())) {
      throw new InvalidScanException(
          json.subject() + " asks for statistics of a column that the table never had");
    }
    Scan scan =
        new Scan(
            table,
            handle.io(),
            snapshot,
            increment,
            schema,
            filter,
            statsIds,
            json.integers(FORMER_PARTITION_IDS),
            json.number(MIN_ROWS).orElse(null),
            client);
    ClientLimits.checkPartitionColumns(scan);
    return scan;
  }
}
