package dev.lakeplan.compaction.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.SortKeys;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortKey;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ByteBuffers;

/** A table's sort order, as keys whose bytes compare alike. */
final class RowOrder {
  private final SortOrder order;
  private final SortKey values;

  RowOrder(Schema schema, SortOrder order) {
    this.order = order;
    this.values = new SortKey(schema, order);
  }

  byte[] keyOf(StructLike row) {
    values.wrap(row);
    byte[][] parts = new byte[order.fields().size()][];
    for (int i = 0; i < parts.length; i++) {
      SortField field = order.fields().get(i);
      Object value = values.get(i, Object.class);
      if (value == null) {
        parts[i] = field.nullOrder() == NullOrder.NULLS_FIRST ? SortKeys.ofNull() : SortKeys.last();
      } else {
        parts[i] = keyOf(value);
        for (int at = 0; field.direction() == SortDirection.DESC && at < parts[i].length; at++) {
          parts[i][at] = (byte) ~parts[i][at];
        }
      }
    }
    return SortKeys.join(parts);
  }

  private static byte[] keyOf(Object value) {
    if (value instanceof BigDecimal decimal) {
      return SortKeys.of(decimal.unscaledValue());
    } else if (value instanceof Double || value instanceof Float) {
      return SortKeys.of(((Number) value).doubleValue());
    } else if (value instanceof Number whole) {
      return SortKeys.of(whole.longValue());
    } else if (value instanceof UUID uuid) {
      return SortKeys.join(
          SortKeys.of(uuid.getMostSignificantBits()), SortKeys.of(uuid.getLeastSignificantBits()));
    }
    return SortKeys.of(
        value instanceof ByteBuffer bytes
            ? ByteBuffers.toByteArray(bytes)
            : value.toString().getBytes(UTF_8));
  }
}
