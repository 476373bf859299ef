package dev.lakeplan.compaction.iceberg;

import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Converts what Iceberg's Avro reader gives, at any depth. */
final class GenericValues {
  private GenericValues() {}

  static @Nullable Object toInternal(Type type, @Nullable Object value) {
    if (value instanceof Record row) {
      Record copy = GenericRecord.create(type.asStructType());
      for (int i = 0; i < row.size(); i++) {
        copy.set(i, toInternal(type.asStructType().fields().get(i).type(), row.get(i)));
      }
      return copy;
    } else if (value instanceof List<?> items) {
      return items.stream().map(item -> toInternal(type.asListType().elementType(), item)).toList();
    } else if (value instanceof Map<?, ?> pairs) {
      Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
      pairs.forEach(
          (key, item) ->
              copy.put(
                  toInternal(type.asMapType().keyType(), key),
                  toInternal(type.asMapType().valueType(), item)));
      return copy;
    } else if (value instanceof LocalDate date) {
      return DateTimeUtil.daysFromDate(date);
    } else if (value instanceof LocalTime time) {
      return DateTimeUtil.microsFromTime(time);
    } else if (value instanceof LocalDateTime time) {
      return toInternal(type, time.atOffset(ZoneOffset.UTC));
    } else if (value instanceof OffsetDateTime time) {
      return type.typeId() == Type.TypeID.TIMESTAMP_NANO
          ? DateTimeUtil.nanosFromTimestamptz(time)
          : DateTimeUtil.microsFromTimestamptz(time);
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
