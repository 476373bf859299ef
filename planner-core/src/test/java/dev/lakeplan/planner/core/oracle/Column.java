package dev.lakeplan.planner.core.oracle;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** A field that a filter can name: one at the top of the schema, or inside structs only. */
record Column(int id, String name, Type type) {

  static List<Column> allOf(Schema schema) {
    List<Column> columns = new ArrayList<>();
    collect(schema, schema.asStruct(), columns);
    return columns;
  }

  /** The columns that hold single values, so not those of the unknown type. */
  static List<Column> valuedOf(Schema schema) {
    return allOf(schema).stream().filter(Column::isValued).toList();
  }

  static Column named(String name, Schema schema) {
    NestedField field = schema.caseInsensitiveFindField(name);
    return new Column(field.fieldId(), schema.findColumnName(field.fieldId()), field.type());
  }

  boolean isValued() {
    return type.isPrimitiveType() && !is(Type.TypeID.UNKNOWN);
  }

  boolean is(Type.TypeID kind) {
    return type.typeId() == kind;
  }

  private static void collect(Schema schema, Types.StructType struct, List<Column> columns) {
    for (NestedField field : struct.fields()) {
      columns.add(
          new Column(field.fieldId(), schema.findColumnName(field.fieldId()), field.type()));
      if (field.type().isStructType()) {
        collect(schema, field.type().asStructType(), columns);
      }
    }
  }
}
