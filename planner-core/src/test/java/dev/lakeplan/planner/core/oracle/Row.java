package dev.lakeplan.planner.core.oracle;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** A row by field id, so that it can be read by any later schema. An absent id is a null. */
record Row(Map<Integer, Object> values) {

  static Row random(Dice dice, Schema schema, int place, int awkwardPercent) {
    Row row = new Row(new TreeMap<>());
    row.fill(dice, schema.asStruct(), place, awkwardPercent);
    return row;
  }

  Object get(int fieldId, Type type) {
    return Values.promoted(values.get(fieldId), type);
  }

  /** Takes another row's value of a top-level field, with everything nested in it. */
  void copy(NestedField field, Row other) {
    values.compute(field.fieldId(), (id, old) -> other.values.get(id));
    if (field.type().isStructType()) {
      field.type().asStructType().fields().forEach(child -> copy(child, other));
    }
  }

  StructLike as(Types.StructType struct) {
    GenericRecord record = GenericRecord.create(struct);
    for (int pos = 0; pos < struct.fields().size(); pos++) {
      NestedField field = struct.fields().get(pos);
      Object value = get(field.fieldId(), field.type());
      boolean nested = value != null && field.type().isStructType();
      record.set(pos, nested ? as(field.type().asStructType()) : value);
    }
    return record;
  }

  private void fill(Dice dice, Types.StructType struct, int place, int awkwardPercent) {
    for (NestedField field : struct.fields()) {
      Type type = field.type();
      if (type.typeId() == Type.TypeID.UNKNOWN
          || (field.isOptional() && dice.percent(awkwardPercent))) {
        continue;
      }
      if (type.isPrimitiveType()) {
        values.put(field.fieldId(), Values.near(dice, type, place, awkwardPercent));
      } else {
        values.put(field.fieldId(), type.isListType() ? List.of() : Map.of());
        if (type.isStructType()) {
          fill(dice, type.asStructType(), place, awkwardPercent);
        }
      }
    }
  }
}
