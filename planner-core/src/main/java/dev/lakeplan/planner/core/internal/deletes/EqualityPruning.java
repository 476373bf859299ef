package dev.lakeplan.planner.core.internal.deletes;

import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.column.Bounds;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;

/**
 * Tells by both files' statistics whether an equality delete file can match a row of a data file.
 */
final class EqualityPruning {
  private final TableMetadata table;
  private final Map<Integer, Optional<Types.NestedField>> fields = new HashMap<>();

  EqualityPruning(TableMetadata table) {
    this.table = table;
  }

  boolean mayDelete(
      IndexedManifest deletes, int delete, List<Integer> fieldIds, IndexedManifest data, int file) {
    for (int fieldId : fieldIds) {
      Types.NestedField field = fields.computeIfAbsent(fieldId, this::latestField).orElse(null);
      if (field != null) {
        Reading reading = Reading.of(field.type());
        if (!mayShareAValue(
            field, deletes.bounds(fieldId, reading), delete, data.bounds(fieldId, reading), file)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Deletes outlive their column. Without its type, its statistics prove nothing. */
  private Optional<Types.NestedField> latestField(int fieldId) {
    return Optional.ofNullable(Schema.indexFields(table.schemas()).get(fieldId))
        .filter(field -> field.type().isPrimitiveType());
  }

  private static boolean mayShareAValue(
      Types.NestedField field, Bounds deletes, int delete, Bounds data, int file) {
    if (field.isOptional()) {
      boolean deletesNoNull = Bits.get(deletes.noNulls(), delete);
      boolean holdsNoNull = Bits.get(data.noNulls(), file);
      if (!deletesNoNull && !holdsNoNull) {
        return true;
      }
      if ((deletesNoNull && Bits.get(data.onlyNulls(), file))
          || (holdsNoNull && Bits.get(deletes.onlyNulls(), delete))) {
        return false;
      }
    }
    if (!isBounded(deletes, delete) || !isBounded(data, file)) {
      return true;
    }
    return data.lower().compare(file, deletes.upper(), delete) <= 0
        && deletes.lower().compare(delete, data.upper(), file) <= 0;
  }

  private static boolean isBounded(Bounds bounds, int row) {
    return bounds.lower().has(row) && bounds.upper().has(row);
  }
}
