package dev.lakeplan.planner.core.oracle;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;

/** Makes a table and changes what it looks like. Each change returns its line for the log. */
final class Evolution {
  private static final List<String> TYPES =
      List.of(
          "boolean",
          "int",
          "int",
          "long",
          "float",
          "float",
          "double",
          "double",
          "double",
          "date",
          "date",
          "timestamp",
          "timestamptz",
          "time",
          "timestamp",
          "timestamptz",
          "string",
          "string",
          "string",
          "uuid",
          "fixed[3]",
          "fixed[12]",
          "binary",
          "decimal(9,2)",
          "decimal(18,0)",
          "decimal(38,10)");
  private static final List<String> V3_TYPES = List.of("timestamp_ns", "timestamptz_ns", "unknown");

  private final Dice dice;
  private final Table table;
  private final List<String> freedNames = new ArrayList<>();
  private int named;

  Evolution(Dice dice, Catalog catalog) {
    this.dice = dice;
    int version = dice.oneOf(1, 2, 2, 3, 3);
    Schema schema = new Schema(fields(dice.between(2, 6), version, 0));
    this.table =
        catalog
            .buildTable(TableIdentifier.of("db", "t"), schema)
            .withProperty(TableProperties.FORMAT_VERSION, String.valueOf(version))
            .withProperty(TableProperties.MANIFEST_COMPRESSION, codec())
            .withProperty(TableProperties.MANIFEST_MIN_MERGE_COUNT, dice.oneOf("2", "4", "100"))
            .create();
  }

  Table table() {
    return table;
  }

  int formatVersion() {
    return TableUtil.formatVersion(table);
  }

  String upgrade() {
    int version = Math.min(3, formatVersion() + dice.oneOf(1, 1, 2));
    table.updateProperties().set(TableProperties.FORMAT_VERSION, String.valueOf(version)).commit();
    return "format version " + version;
  }

  String changeCodec() {
    String codec = codec();
    table.updateProperties().set(TableProperties.MANIFEST_COMPRESSION, codec).commit();
    return "manifests in " + codec;
  }

  String sort() {
    Column column = dice.pick(Column.valuedOf(table.schema()));
    table.replaceSortOrder().asc(column.name()).commit();
    return "sort by " + column.name();
  }

  String addPartitionField() {
    List<Column> columns = Column.valuedOf(table.schema());
    List<Column> times =
        columns.stream().filter(column -> Transforms.day().canTransform(column.type())).toList();
    Column column = dice.pick(times.isEmpty() || dice.percent(70) ? columns : times);
    Transform<?, ?> transform =
        RandomTransforms.of(dice, column.type())
            .filter(any -> dice.percent(60))
            .orElse(Transforms.identity());
    boolean redundant =
        table.spec().getFieldsBySourceId(column.id()).stream()
            .anyMatch(field -> field.transform().toString().equals(transform.toString()));
    if (redundant) {
      return dropPartitionField();
    }
    String name = name("p");
    table.updateSpec().addField(name, Expressions.transform(column.name(), transform)).commit();
    return "partition by %s = %s(%s)".formatted(name, transform, column.name());
  }

  String dropPartitionField() {
    List<PartitionField> live =
        table.spec().fields().stream().filter(field -> !field.transform().isVoid()).toList();
    if (live.isEmpty()) {
      return addPartitionField();
    }
    PartitionField field = dice.pick(live);
    table.updateSpec().removeField(field.name()).commit();
    return "drop partition field " + field.name();
  }

  String addColumn() {
    List<Column> structs =
        Column.allOf(table.schema()).stream()
            .filter(column -> column.type().isStructType())
            .toList();
    String parent = structs.isEmpty() || dice.percent(60) ? null : dice.pick(structs).name();
    String name = parent == null ? newOrFreedName() : name("c");
    Type type = type(formatVersion(), 1);
    table.updateSchema().addColumn(parent, name, type).commit();
    return "add %s %s%s".formatted(name, type, parent == null ? "" : " in " + parent);
  }

  String renameColumn() {
    Column column = dice.pick(Column.allOf(table.schema()));
    String name = newOrFreedName();
    table.updateSchema().renameColumn(column.name(), name).commit();
    free(column);
    return "rename %s to %s".formatted(column.name(), name);
  }

  String promoteColumn() {
    List<Column> narrow =
        Column.valuedOf(table.schema()).stream()
            .filter(column -> !wider(column).equals(column.type()))
            .toList();
    if (narrow.isEmpty()) {
      return renameColumn();
    }
    Column column = dice.pick(narrow);
    table.updateSchema().updateColumn(column.name(), wider(column)).commit();
    return "promote %s to %s".formatted(column.name(), wider(column));
  }

  /** Drops a column, and first whatever partitions or sorts by it. */
  String dropColumn() {
    List<Column> topLevel =
        Column.valuedOf(table.schema()).stream()
            .filter(column -> !column.name().contains("."))
            .toList();
    if (topLevel.size() < 2) {
      return addColumn();
    }
    Column column = dice.pick(topLevel);
    for (PartitionField field : table.spec().getFieldsBySourceId(column.id())) {
      if (!field.transform().isVoid()) {
        table.updateSpec().removeField(field.name()).commit();
      }
    }
    if (isSortedBy(column) || isPromotedPartitionSource(column)) {
      return "keep " + column.name() + ", but no longer partition by it";
    }
    table.updateSchema().deleteColumn(column.name()).commit();
    free(column);
    return "drop " + column.name();
  }

  private boolean isSortedBy(Column column) {
    return table.sortOrders().values().stream()
        .flatMap(order -> order.fields().stream())
        .anyMatch(field -> field.sourceId() == column.id());
  }

  /** Once such a column is gone, Iceberg compares ints with longs and cannot plan the table. */
  private boolean isPromotedPartitionSource(Column column) {
    return table.specs().values().stream()
            .anyMatch(spec -> !spec.getFieldsBySourceId(column.id()).isEmpty())
        && table.schemas().values().stream()
            .map(schema -> schema.findType(column.id()))
            .anyMatch(type -> type != null && type.typeId() != column.type().typeId());
  }

  private static Type.PrimitiveType wider(Column column) {
    if (column.type() instanceof DecimalType decimal) {
      return DecimalType.of(decimal.precision() < 18 ? 18 : 38, decimal.scale());
    }
    return switch (column.type().typeId()) {
      case INTEGER -> Types.LongType.get();
      case FLOAT -> Types.DoubleType.get();
      default -> column.type().asPrimitiveType();
    };
  }

  private List<NestedField> fields(int count, int version, int depth) {
    List<NestedField> fields = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Type type = i == 0 ? Types.fromPrimitiveString(dice.pick(TYPES)) : type(version, depth);
      String name = name("c");
      boolean required = type.typeId() != Type.TypeID.UNKNOWN && dice.percent(25);
      fields.add(
          required
              ? NestedField.required(named, name, type)
              : NestedField.optional(named, name, type));
    }
    return fields;
  }

  private Type type(int version, int depth) {
    if (depth < 2 && dice.percent(15)) {
      return Types.StructType.of(fields(dice.between(1, 3), version, depth + 1));
    }
    if (dice.percent(8)) {
      return dice.oneOf(
          Types.ListType.ofOptional(++named, Types.IntegerType.get()),
          Types.MapType.ofOptional(++named, ++named, Types.StringType.get(), Types.LongType.get()));
    }
    return Types.fromPrimitiveString(
        dice.pick(version >= 3 && dice.percent(35) ? V3_TYPES : TYPES));
  }

  private void free(Column column) {
    if (!column.name().contains(".")) {
      freedNames.add(column.name());
    }
  }

  private String newOrFreedName() {
    return freedNames.isEmpty() || dice.percent(30) ? name("c") : freedNames.remove(0);
  }

  private String name(String letter) {
    return letter + dice.oneOf("", "", "", "Mixed", " é\"") + ++named;
  }

  private String codec() {
    return dice.oneOf("gzip", "snappy", "zstd", "uncompressed");
  }
}
