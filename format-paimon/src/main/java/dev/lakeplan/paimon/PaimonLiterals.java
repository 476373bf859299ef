package dev.lakeplan.paimon;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.internal.Coercion;
import dev.lakeplan.planner.internal.Coercion.Between;
import dev.lakeplan.planner.internal.Coercion.Exact;
import dev.lakeplan.planner.internal.Literals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.LocalZonedTimestampType;
import org.apache.paimon.types.TimestampType;

/** Reads a literal as for an Iceberg column, and fits it to the values that Paimon stores. */
final class PaimonLiterals {
  private static final int MICROS_PER_MILLI = 1_000;
  private static final int LAST_YEAR = 9_999;

  private PaimonLiterals() {}

  /**
   * The literal in Paimon's internal form.
   *
   * @throws IllegalArgumentException with the reason, if it is no value of the type
   */
  static Coercion coerce(Literal<?> literal, DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> as(Types.BooleanType.get(), literal);
      case TINYINT -> whole(literal, Byte.MIN_VALUE, Byte.MAX_VALUE, value -> (byte) value);
      case SMALLINT -> whole(literal, Short.MIN_VALUE, Short.MAX_VALUE, value -> (short) value);
      case INTEGER -> as(Types.IntegerType.get(), literal);
      case BIGINT -> as(Types.LongType.get(), literal);
      case FLOAT -> as(Types.FloatType.get(), literal);
      case DOUBLE -> as(Types.DoubleType.get(), literal);
      case DECIMAL -> decimal(literal, (DecimalType) type);
      case DATE -> as(Types.DateType.get(), literal);
      case TIME_WITHOUT_TIME_ZONE -> time((Long) exact(Types.TimeType.get(), literal));
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          timestamp(instant(literal, false), ((TimestampType) type).getPrecision());
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(instant(literal, true), ((LocalZonedTimestampType) type).getPrecision());
      case CHAR, VARCHAR ->
          new Exact(BinaryString.fromString((String) exact(Types.StringType.get(), literal)));
      case BINARY, VARBINARY ->
          new Exact(ByteBuffers.toByteArray((ByteBuffer) exact(Types.BinaryType.get(), literal)));
      default -> throw new IllegalArgumentException("such a column can only be tested for null");
    };
  }

  private static Coercion as(Type type, Literal<?> literal) {
    return Literals.coerce(literal, type, Client.LIBRARY);
  }

  private static Object exact(Type type, Literal<?> literal) {
    return ((Exact) as(type, literal)).value();
  }

  private static Coercion whole(
      Literal<?> literal, long least, long most, LongFunction<Object> narrow) {
    return within(as(Types.LongType.get(), literal), Long.class, least, most, narrow::apply);
  }

  private static Coercion decimal(Literal<?> literal, DecimalType type) {
    int precision = type.getPrecision();
    int scale = type.getScale();
    BigDecimal most = new BigDecimal(BigInteger.TEN.pow(precision).subtract(BigInteger.ONE), scale);
    return within(
        as(Types.DecimalType.of(precision, scale), literal),
        BigDecimal.class,
        most.negate(),
        most,
        value -> Decimal.fromBigDecimal(value, precision, scale));
  }

  private static <T extends Comparable<T>> Coercion within(
      Coercion wide, Class<T> type, T least, T most, Function<T, Object> narrow) {
    T below = type.cast(wide instanceof Between gap ? gap.below() : ((Exact) wide).value());
    T above = type.cast(wide instanceof Between gap ? gap.above() : ((Exact) wide).value());
    if (above == null || above.compareTo(most) > 0) {
      return new Between(narrow.apply(most), null);
    }
    if (below == null || below.compareTo(least) < 0) {
      return new Between(null, narrow.apply(least));
    }
    return wide instanceof Exact
        ? new Exact(narrow.apply(below))
        : new Between(narrow.apply(below), narrow.apply(above));
  }

  private static Coercion time(long micros) {
    int millis = (int) (micros / MICROS_PER_MILLI);
    return micros % MICROS_PER_MILLI == 0 ? new Exact(millis) : new Between(millis, millis + 1);
  }

  private static Instant instant(Literal<?> literal, boolean zoned) {
    if (!(literal.value() instanceof CharSequence text)) {
      Long micros = (Long) exact(Types.TimestampType.withZone(), literal);
      return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
    OffsetDateTime parsed = Literals.instant(text.toString(), zoned);
    if (Math.abs(parsed.getYear()) > LAST_YEAR) {
      throw new IllegalArgumentException("it is out of range");
    }
    return parsed.toInstant();
  }

  /** Paimon does not round a value to its column's precision, only to the unit of storage. */
  private static Coercion timestamp(Instant instant, int precision) {
    ChronoUnit unit =
        precision <= 3 ? ChronoUnit.MILLIS : precision <= 6 ? ChronoUnit.MICROS : ChronoUnit.NANOS;
    Instant below = instant.truncatedTo(unit);
    return below.equals(instant)
        ? new Exact(stored(instant))
        : new Between(stored(below), stored(below.plus(1, unit)));
  }

  private static Timestamp stored(Instant instant) {
    return Timestamp.fromLocalDateTime(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
  }
}
