package dev.lakeplan.ingest.input.internal;

import dev.lakeplan.ingest.input.internal.RawRows.Entries;
import dev.lakeplan.ingest.input.internal.RawRows.Fields;
import dev.lakeplan.ingest.input.internal.RawRows.Unsupported;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet column: its type, and how to get its raw values. Field ids in the type mean nothing,
 * and variant stands for every type that cannot be loaded.
 */
record ParquetColumn(Type type, Getter getter) {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  /** Gets the value at one repetition of a field of a group. */
  interface Getter {
    @Nullable Object get(Group group, int field, int index);
  }

  /** A group's fields. Given a negative field, the getter reads the group that it is handed. */
  static ParquetColumn struct(GroupType group) {
    List<String> names = group.getFields().stream().map(field -> field.getName()).toList();
    List<ParquetColumn> columns = group.getFields().stream().map(ParquetColumn::field).toList();
    Type type =
        Types.StructType.of(
            IntStream.range(0, names.size())
                .mapToObj(i -> Types.NestedField.optional(i, names.get(i), columns.get(i).type))
                .toList());
    return new ParquetColumn(
        type,
        (g, f, i) -> {
          Group inner = f < 0 ? g : g.getGroup(f, i);
          List<@Nullable Object> values = new ArrayList<>(columns.size());
          for (int n = 0; n < columns.size(); n++) {
            values.add(columns.get(n).getter.get(inner, n, 0));
          }
          return new Fields(names, values);
        });
  }

  static Fields fields(ParquetColumn root, Group row) {
    return (Fields) Objects.requireNonNull(root.getter.get(row, -1, 0));
  }

  private static ParquetColumn field(org.apache.parquet.schema.Type field) {
    ParquetColumn one = single(field);
    return field.isRepetition(Repetition.REPEATED)
        ? new ParquetColumn(
            Types.ListType.ofOptional(0, one.type), (g, f, i) -> all(one.getter, g, f))
        : new ParquetColumn(
            one.type,
            (g, f, i) -> g.getFieldRepetitionCount(f) == 0 ? null : one.getter.get(g, f, 0));
  }

  private static List<@Nullable Object> all(Getter getter, Group group, int field) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
      values.add(getter.get(group, field, i));
    }
    return values;
  }

  /** A field of each repetition of a group that only wraps it. */
  private static ParquetColumn wrapped(GroupType wrapper, int position) {
    ParquetColumn inner = field(wrapper.getType(position));
    return new ParquetColumn(
        inner.type, (g, f, i) -> inner.getter.get(g.getGroup(f, i), position, 0));
  }

  private static ParquetColumn single(org.apache.parquet.schema.Type field) {
    LogicalTypeAnnotation logical = field.getLogicalTypeAnnotation();
    if (field.isPrimitive()) {
      return logical == null
          ? physical(field.asPrimitiveType())
          : annotated(field.asPrimitiveType(), logical);
    }
    GroupType group = field.asGroupType();
    if (logical == null) {
      return struct(group);
    }
    var repeated = group.getType(0);
    if (logical instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
      // Older writers repeat the element itself, and these are the format's rules for telling.
      boolean bare =
          repeated.isPrimitive()
              || repeated.asGroupType().getFieldCount() > 1
              || repeated.asGroupType().getType(0).isRepetition(Repetition.REPEATED)
              || repeated.getName().equals("array")
              || repeated.getName().equals(group.getName() + "_tuple");
      ParquetColumn element = bare ? single(repeated) : wrapped(repeated.asGroupType(), 0);
      return new ParquetColumn(
          Types.ListType.ofOptional(0, element.type),
          (g, f, i) -> all(element.getter, g.getGroup(f, i), 0));
    }
    if (logical.toString().startsWith("MAP")
        && !repeated.isPrimitive()
        && repeated.asGroupType().getFieldCount() == 2) {
      ParquetColumn key = wrapped(repeated.asGroupType(), 0);
      ParquetColumn value = wrapped(repeated.asGroupType(), 1);
      return new ParquetColumn(
          Types.MapType.ofOptional(0, 1, key.type, value.type),
          (g, f, i) ->
              new Entries(
                  all(key.getter, g.getGroup(f, i), 0), all(value.getter, g.getGroup(f, i), 0)));
    }
    return unsupported(logical);
  }

  private static ParquetColumn physical(PrimitiveType field) {
    return switch (field.getPrimitiveTypeName()) {
      case BOOLEAN -> new ParquetColumn(Types.BooleanType.get(), Group::getBoolean);
      case INT32 -> new ParquetColumn(Types.IntegerType.get(), Group::getInteger);
      case INT64 -> new ParquetColumn(Types.LongType.get(), Group::getLong);
      case FLOAT -> new ParquetColumn(Types.FloatType.get(), Group::getFloat);
      case DOUBLE -> new ParquetColumn(Types.DoubleType.get(), Group::getDouble);
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          new ParquetColumn(
              Types.BinaryType.get(), (g, f, i) -> ByteBuffer.wrap(g.getBinary(f, i).getBytes()));
      case INT96 ->
          new ParquetColumn(
              Types.TimestampNanoType.withZone(),
              (g, f, i) -> {
                ByteBuffer bytes = g.getInt96(f, i).toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
                long nanos = bytes.getLong();
                return new Moment(Moment.Kind.INSTANT, bytes.getInt() - JULIAN_DAY_OF_1970, nanos);
              });
    };
  }

  private static ParquetColumn annotated(PrimitiveType field, LogicalTypeAnnotation logical) {
    ParquetColumn stored = physical(field);
    boolean narrow = stored.type.equals(Types.IntegerType.get());
    if (logical instanceof IntLogicalTypeAnnotation integer) {
      if (integer.isSigned() || integer.getBitWidth() < 32) {
        return stored;
      }
      return narrow
          ? new ParquetColumn(
              Types.LongType.get(), (g, f, i) -> Integer.toUnsignedLong(g.getInteger(f, i)))
          : new ParquetColumn(
              Types.DecimalType.of(20, 0),
              (g, f, i) -> new BigDecimal(Long.toUnsignedString(g.getLong(f, i))));
    } else if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      int scale = decimal.getScale();
      Type type =
          decimal.getPrecision() > 38
              ? Types.StringType.get()
              : Types.DecimalType.of(decimal.getPrecision(), scale);
      return new ParquetColumn(
          type,
          (g, f, i) ->
              stored.getter.get(g, f, i) instanceof Number unscaled
                  ? BigDecimal.valueOf(unscaled.longValue(), scale)
                  : new BigDecimal(new BigInteger(g.getBinary(f, i).getBytes()), scale));
    } else if (logical instanceof TimeLogicalTypeAnnotation time) {
      long unit = nanosIn(time.getUnit());
      return new ParquetColumn(
          Types.TimeType.get(),
          (g, f, i) ->
              new Moment(
                  Moment.Kind.TIME, 0, unit * (narrow ? g.getInteger(f, i) : g.getLong(f, i))));
    } else if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
      return timestamp(timestamp.isAdjustedToUTC(), nanosIn(timestamp.getUnit()));
    }
    return switch (logical.toString()) {
      case "STRING", "ENUM", "JSON" ->
          new ParquetColumn(
              Types.StringType.get(), (g, f, i) -> text(field.getName(), g.getBinary(f, i)));
      case "DATE" ->
          new ParquetColumn(
              Types.DateType.get(),
              (g, f, i) -> new Moment(Moment.Kind.DATE, g.getInteger(f, i), 0));
      case "UUID" ->
          new ParquetColumn(
              Types.UUIDType.get(), (g, f, i) -> UUIDUtil.convert(g.getBinary(f, i).getBytes()));
      case "BSON" -> stored;
      case "UNKNOWN" -> new ParquetColumn(Types.UnknownType.get(), (g, f, i) -> null);
      default -> unsupported(logical);
    };
  }

  private static ParquetColumn timestamp(boolean utc, long unit) {
    Type micros = utc ? Types.TimestampType.withZone() : Types.TimestampType.withoutZone();
    Type nanos = utc ? Types.TimestampNanoType.withZone() : Types.TimestampNanoType.withoutZone();
    long perDay = Moment.NANOS_PER_DAY / unit;
    return new ParquetColumn(
        unit == 1 ? nanos : micros,
        (g, f, i) -> {
          long value = g.getLong(f, i);
          return new Moment(
              utc ? Moment.Kind.INSTANT : Moment.Kind.LOCAL,
              Math.floorDiv(value, perDay),
              Math.floorMod(value, perDay) * unit);
        });
  }

  private static long nanosIn(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000_000;
      case MICROS -> 1_000;
      case NANOS -> 1;
    };
  }

  private static String text(String column, Binary bytes) {
    String text = bytes.toStringUsingUTF8();
    if (text.indexOf(0xFFFD) >= 0 && !Binary.fromString(text).equals(bytes)) {
      throw Problem.ofRow(column, Problem.quote(text) + " is not UTF-8");
    }
    return text;
  }

  private static ParquetColumn unsupported(LogicalTypeAnnotation logical) {
    return new ParquetColumn(
        Types.VariantType.get(), (g, f, i) -> new Unsupported(logical.toString()));
  }
}
