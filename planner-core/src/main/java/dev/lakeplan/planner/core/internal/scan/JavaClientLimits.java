package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.UnsupportedScanException;
import dev.lakeplan.planner.core.internal.filter.Leaf;
import java.util.Set;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;

/** Refuses the scans from which Iceberg's Java client would read wrong rows without an error. */
final class JavaClientLimits {
  private static final String ADVICE =
      ". Plan this scan in the client, with scan-planning-mode=client";

  private JavaClientLimits() {}

  /** Rows inherit this column from their file's sequence number, which a task cannot carry. */
  static void checkLineage(TableMetadata table, ScanRequest request) {
    String column = MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.name();
    if (request.client().isJava()
        && table.formatVersion() >= 3
        && request.select().contains(column)) {
      throw new UnsupportedScanException(
          "The Java client would read '" + column + "' as null" + ADVICE);
    }
  }

  /** The client reads tasks by the table's current schema, also when it travels in time. */
  static void check(Scan scan, Set<Integer> selectedIds) {
    Schema current = scan.table().schema();
    if (!scan.client().isJava() || scan.schema().schemaId() == current.schemaId()) {
      return;
    }
    for (PartitionField field : scan.fieldsOfDroppedColumns().toList()) {
      if (field.transform().isIdentity() && selectedIds.contains(field.sourceId())) {
        throw new UnsupportedScanException(
            "The Java client would read the dropped partition column '"
                + scan.schema().findColumnName(field.sourceId())
                + "' as null"
                + ADVICE);
      }
    }
    for (Leaf leaf : scan.condition().leaves()) {
      String name = leaf.term().column();
      if (!name.equals(current.findColumnName(leaf.term().fieldId()))
          && current.idToName().entrySet().stream()
              .anyMatch(
                  now ->
                      now.getKey() != leaf.term().fieldId()
                          && name.equalsIgnoreCase(now.getValue()))) {
        throw new UnsupportedScanException(
            "The Java client would take '"
                + name
                + "' for the column that has this name today"
                + ADVICE);
      }
    }
  }
}
