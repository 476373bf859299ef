package dev.lakeplan.planner.core.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanLimits;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.UnsupportedScanException;
import dev.lakeplan.planner.core.internal.filter.Columns;
import dev.lakeplan.planner.core.internal.filter.Condition;
import dev.lakeplan.planner.core.internal.filter.FilterBinder;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestAccess;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A request, resolved against one version of a table.
 *
 * @param snapshot the snapshot whose deletes and row ids apply, or the end of an incremental scan.
 *     It is null for an empty table, and for a plan-task that needs neither.
 * @param filter null if the request had none. Any filter, even one that binds to true, leaves out
 *     files without rows, as in Iceberg.
 * @param statsIds the columns whose statistics tasks carry, in rising order
 * @param formerPartitionIds see {@link ClientLimits#formerPartitionIds}
 */
public record Scan(
    TableMetadata table,
    FileIO io,
    @Nullable Snapshot snapshot,
    @Nullable AppendRange increment,
    Schema schema,
    @Nullable Condition filter,
    List<Integer> statsIds,
    List<Integer> formerPartitionIds,
    @Nullable Long minRows,
    Client client)
    implements ManifestAccess {
  /** Resolves a request, or says what is wrong with it. */
  public static Scan of(Table handle, ScanRequest request) {
    TableMetadata table = plannable(handle, request.client());
    ClientLimits.checkMetadataColumns(table, request);
    Snapshot snapshot = snapshotOf(table, request);
    Long start = request.startSnapshotId();
    AppendRange increment =
        start == null ? null : AppendRange.of(table, start, requireNonNull(snapshot));
    InvalidScanException firstMistake = null;
    List<Schema> schemas = schemas(table, snapshot, request);
    for (Schema schema : schemas) {
      Columns columns = new Columns(schema, request.caseSensitive());
      if (firstMistake != null && meansOtherColumns(request, schemas.get(0), columns)) {
        break;
      }
      try {
        Condition filter =
            request.filter().expression().op() == Operation.TRUE
                ? null
                : FilterBinder.bind(request.filter(), columns, request.client());
        Scan scan =
            new Scan(
                table,
                handle.io(),
                snapshot,
                increment,
                schema,
                filter,
                statsIds(table, columns, request),
                ClientLimits.formerPartitionIds(
                    table, request.client(), selectedIds(table, columns, request.select())),
                request.minRows(),
                request.client());
        ClientLimits.checkPartitionColumns(scan);
        ClientLimits.checkNames(scan);
        return scan;
      } catch (InvalidScanException e) {
        firstMistake = Objects.requireNonNullElse(firstMistake, e);
      }
    }
    throw requireNonNull(firstMistake);
  }

  /** Whether the first schema knows all of a filter's names, and the second reads one otherwise. */
  private static boolean meansOtherColumns(ScanRequest request, Schema first, Columns second) {
    Columns columns = new Columns(first, request.caseSensitive());
    boolean differs = false;
    for (UnboundPredicate<?> predicate : FilterBinder.predicatesOf(request.filter().expression())) {
      String name = predicate.ref().name();
      Optional<Integer> id = columns.lookUp(name).map(Types.NestedField::fieldId);
      if (id.isEmpty()) {
        return false;
      }
      differs |= !id.equals(second.lookUp(name).map(Types.NestedField::fieldId));
    }
    return differs;
  }

  /** The schema that a request's field ids refer to. */
  public static Schema schemaOf(Table handle, ScanRequest request) {
    TableMetadata table = metadataOf(handle);
    return schemas(table, snapshotOf(table, request), request).get(0);
  }

  static TableMetadata metadataOf(Table handle) {
    if (!(handle instanceof HasTableOperations table) || handle instanceof BaseMetadataTable) {
      throw new UnsupportedScanException(
          "Cannot plan " + handle.name() + ", which is no data table");
    }
    return table.operations().current();
  }

  /** The table's metadata, if a plan of it is safe in the client's hands. */
  static TableMetadata plannable(Table handle, Client client) {
    TableMetadata table = metadataOf(handle);
    if (table.formatVersion() > ScanLimits.MAX_FORMAT_VERSION) {
      throw new UnsupportedScanException(
          "Cannot plan %s: it has format version %d, and only 1 to %d are supported"
              .formatted(handle.name(), table.formatVersion(), ScanLimits.MAX_FORMAT_VERSION));
    }
    if (!client.canPlanRemotely(table.formatVersion())) {
      throw new UnsupportedScanException(
          "%s has format version %d, where a rewrite from a remote plan would corrupt row lineage. Reload the table, and the client will plan it itself. A client that only reads may send X-Lakeplan-Access: read-only"
              .formatted(handle.name(), table.formatVersion()));
    }
    return table;
  }

  private static @Nullable Snapshot snapshotOf(TableMetadata table, ScanRequest request) {
    Long id = request.snapshotId();
    Snapshot snapshot = id == null ? table.currentSnapshot() : table.snapshot(id);
    if (id != null && snapshot == null) {
      throw new InvalidScanException(
          "Unknown snapshot " + id + ": it has expired, or is not of this table");
    }
    return snapshot;
  }

  /**
   * The schemas to bind to, best first. Iceberg's library pins the current snapshot, asks for its
   * schema, and yet means the columns of today; so for that snapshot, both are tried. A commit may
   * also have overtaken the snapshot that a Java client pinned.
   */
  private static List<Schema> schemas(
      TableMetadata table, @Nullable Snapshot snapshot, ScanRequest request) {
    Schema current = table.schema();
    if (!request.useSnapshotSchema()
        || snapshot == null
        || snapshot.schemaId() == null
        || snapshot.schemaId() == current.schemaId()) {
      return List.of(current);
    }
    Schema then = table.schemasById().get(snapshot.schemaId());
    if (then == null) {
      throw new UnsupportedScanException(
          "The table no longer has schema "
              + snapshot.schemaId()
              + ", that of snapshot "
              + snapshot.snapshotId());
    }
    if (!snapshot.equals(table.currentSnapshot())) {
      return request.client().isJava() ? List.of(then, current) : List.of(then);
    }
    return request.client() == Client.REST ? List.of(then, current) : List.of(current, then);
  }

  private static List<Integer> statsIds(TableMetadata table, Columns columns, ScanRequest request) {
    Stream<Integer> ids =
        request.allStats()
            ? columns.schema().idToName().keySet().stream()
            : request.statsFields().stream()
                .flatMap(name -> fieldId(table, columns, name).stream());
    return ids.distinct().sorted().toList();
  }

  private static Set<Integer> selectedIds(
      TableMetadata table, Columns columns, List<String> select) {
    Set<Integer> ids = new HashSet<>();
    select.forEach(name -> fieldId(table, columns, name).ifPresent(ids::add));
    if (select.isEmpty() || select.contains("*")) {
      ids.addAll(columns.schema().idToName().keySet());
    }
    return ids;
  }

  /** Engines also select metadata columns, and project by a schema other than the one they scan. */
  private static Optional<Integer> fieldId(TableMetadata table, Columns columns, String name) {
    Optional<Types.NestedField> field =
        columns
            .lookUp(name)
            .or(() -> new Columns(table.schema(), columns.caseSensitive()).lookUp(name));
    for (int i = table.schemas().size() - 1; i >= 0 && field.isEmpty(); i--) {
      field = new Columns(table.schemas().get(i), columns.caseSensitive()).lookUp(name);
    }
    if (field.isEmpty()
        && !name.equals("*")
        && !MetadataColumns.isMetadataColumn(name.split("\\.", 2)[0])) {
      throw columns.unknown(name);
    }
    return field.map(Types.NestedField::fieldId);
  }

  /** The same scan, whose tasks carry the statistics of these columns. */
  public Scan withStats(Collection<Integer> fieldIds) {
    return new Scan(
        table,
        io,
        snapshot,
        increment,
        schema,
        filter,
        fieldIds.stream().distinct().sorted().toList(),
        formerPartitionIds,
        minRows,
        client);
  }

  /** The filter, or true. */
  public Condition condition() {
    return filter == null ? Condition.Constant.TRUE : filter;
  }

  /** Equality deletes are pruned by their columns, which are mostly the table's identifiers. */
  @Override
  public Set<Integer> columnIds() {
    Set<Integer> ids = new HashSet<>(statsIds);
    ids.addAll(schema.identifierFieldIds());
    condition().leaves().forEach(leaf -> ids.add(leaf.term().fieldId()));
    return ids;
  }

  /** The partition spec of a manifest. */
  public PartitionSpec specOf(Manifest manifest) {
    return table.spec(manifest.listed().specId());
  }

  /** The first row id that a manifest hands out; null if its tasks carry none. */
  @Nullable Long firstRowId(Manifest manifest) {
    return snapshot == null ? null : manifest.listed().firstRowId();
  }

  /** The partition fields whose source column the scan's schema has and the current one lacks. */
  Stream<PartitionField> fieldsOfDroppedColumns() {
    return table.specs().stream()
        .flatMap(spec -> spec.fields().stream())
        .filter(
            field ->
                schema.findField(field.sourceId()) != null
                    && table.schema().findField(field.sourceId()) == null);
  }
}
