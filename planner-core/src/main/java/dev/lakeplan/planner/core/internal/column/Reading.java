package dev.lakeplan.planner.core.internal.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.function.Function;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * How one scan reads stored values: as which type, and through which transform. Stored columns
 * carry no type, so one index serves a column before and after it is promoted.
 */
public record Reading(Type source, @Nullable Transform<?, ?> transform) {
  /** Reads values of a type as they are. */
  public static Reading of(Type type) {
    return new Reading(type, null);
  }

  /** The type of the values that come out. */
  public Type type() {
    return transform == null ? source : transform.getResultType(source);
  }

  public ValueOrder order() {
    return ValueOrder.of(type());
  }

  /** Whether the bounds of the stored values lead to bounds of those that come out. */
  public boolean preservesOrder() {
    return transform == null || transform.preservesOrder();
  }

  /** The values that come out of a stored column. */
  @SuppressWarnings("unchecked") // A bound transform takes the Java representation of its source.
  BytesColumn apply(BytesColumn stored) {
    if (transform == null) {
      return stored;
    }
    Function<Object, ?> function = (Function<Object, ?>) transform.bind(source);
    ValueOrder order = ValueOrder.of(source);
    return BytesColumn.of(
        stored.rows(),
        row -> {
          if (!stored.has(row)
              || !order.accepts(stored.data(), stored.start(row), stored.end(row))) {
            return null;
          }
          Object result = function.apply(decode(source, stored.get(row)));
          return result == null ? null : encode(type(), result);
        });
  }

  /** A stored value, of any width, in Iceberg's Java representation of the type. */
  public static Object decode(Type type, byte[] value) {
    return switch (type.typeId()) {
      case INTEGER, DATE -> (int) ValueOrder.INTEGER.key(value, 0, value.length);
      case LONG, TIME, TIMESTAMP, TIMESTAMP_NANO -> ValueOrder.of(type).key(value, 0, value.length);
      case FLOAT -> (float) ValueOrder.floating(value, 0, value.length);
      case STRING -> new String(value, UTF_8);
      default -> Conversions.fromByteBuffer(type, ByteBuffer.wrap(value));
    };
  }

  static byte[] encode(Type type, Object value) {
    return ByteBuffers.toByteArray(Conversions.toByteBuffer(type, value));
  }
}
