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
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Tells by both files' statistics whether an equality delete file can match a row of a data file.
 */
final class EqualityPruning {
  private record Key(Types.NestedField field, Reading reading, boolean mayBeNull) {}

  private final TableMetadata table;
  private final Map<Integer, Optional<Key>> keys = new HashMap<>();

  private @Nullable Key lastKey;

  EqualityPruning(TableMetadata table) {
    this.table = table;
  }

  boolean mayDelete(
      IndexedManifest deletes, int delete, List<Integer> fieldIds, IndexedManifest data, int file) {
    for (int fieldId : fieldIds) {
      Key key =
          lastKey != null && lastKey.field().fieldId() == fieldId
              ? lastKey
              : keys.computeIfAbsent(fieldId, this::latestKey).orElse(null);
      lastKey = key;
      if (key != null) {
        Reading reading = key.reading();
        if (!mayShareAValue(
            key, deletes.bounds(fieldId, reading), delete, data.bounds(fieldId, reading), file)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Deletes outlive their column. Without its type, its statistics prove nothing. */
  private Optional<Key> latestKey(int fieldId) {
    return Optional.ofNullable(Schema.indexFields(table.schemas()).get(fieldId))
        .filter(field -> field.type().isPrimitiveType())
        .map(
            field ->
                new Key(
                    field,
                    Reading.of(field.type()),
                    field.isOptional() || isInOptionalStruct(fieldId)));
  }

  /** There a required field is null whenever the struct is, which Iceberg overlooks. */
  private boolean isInOptionalStruct(int fieldId) {
    return table.schemas().stream()
        .flatMap(schema -> TypeUtil.ancestorFields(schema, fieldId).stream())
        .anyMatch(Types.NestedField::isOptional);
  }

  private static boolean mayShareAValue(
      Key key, Bounds deletes, int delete, Bounds data, int file) {
    if (key.mayBeNull()) {
      boolean deletesNoNull = Bits.get(deletes.noNulls(), delete);
      boolean holdsNoNull = Bits.get(data.noNulls(), file);
      if (!deletesNoNull && !holdsNoNull) {
        return true;
      }
      if (key.field().isOptional()
          && ((deletesNoNull && Bits.get(data.onlyNulls(), file))
              || (holdsNoNull && Bits.get(deletes.onlyNulls(), delete)))) {
        return false;
      }
    }
    // Bounds leave out NaN, so two files can share it though their ranges are apart.
    boolean mayShareNaN = !Bits.get(deletes.noNaNs(), delete) && !Bits.get(data.noNaNs(), file);
    if (mayShareNaN || !isBounded(deletes, delete) || !isBounded(data, file)) {
      return true;
    }
    return data.lower().compare(file, deletes.upper(), delete) <= 0
        && deletes.lower().compare(delete, data.upper(), file) <= 0;
  }

  private static boolean isBounded(Bounds bounds, int row) {
    return bounds.lower().has(row) && bounds.upper().has(row);
  }
}
