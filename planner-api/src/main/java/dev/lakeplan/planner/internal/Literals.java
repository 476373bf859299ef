package dev.lakeplan.planner.internal;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.internal.Coercion.Between;
import dev.lakeplan.planner.internal.Coercion.Exact;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Converts literals to the types of columns. Iceberg's own conversion is not enough: it keeps a
 * decimal's scale, so that 1.5 misses the partition 1.50, and it cannot read all that clients send.
 */
public final class Literals {
  private static final int MAX_EXPONENT = 1_000;
  private static final int MAX_DECIMAL_CHARS = 100;
  private static final BigInteger LARGEST_UNSCALED = BigInteger.TEN.pow(38);
  private static final int EXACT_DOUBLE_DIGITS = 15;
  private static final String TEMPORAL_ADVICE =
      "write it as in 2024-01-02, 10:30:00 or 2024-01-02T10:30:00+00:00";
  private static final Pattern DECIMAL_TEXT =
      Pattern.compile("[+-]?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

  private static final DateTimeFormatter TIMESTAMPS =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Literals() {}

  /**
   * Converts a literal.
   *
   * @throws IllegalArgumentException with the reason, if it is no value of the type
   */
  public static Coercion coerce(Literal<?> literal, Type type, Client client) {
    Object value = literal.value();
    try {
      return switch (type.typeId()) {
        case INTEGER ->
            whole(number(value), Integer.MIN_VALUE, Integer.MAX_VALUE, BigDecimal::intValue);
        case LONG -> whole(number(value), Long.MIN_VALUE, Long.MAX_VALUE, BigDecimal::longValue);
        case DECIMAL -> decimal(value, ((Types.DecimalType) type).scale(), client);
        case FLOAT -> single(floating(value));
        case DOUBLE -> new Exact(floating(value).doubleValue());
        case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> new Exact(temporal(literal, type, client));
        case STRING, UUID, BINARY, FIXED, BOOLEAN -> new Exact(checked(converted(literal, type)));
        default -> throw new IllegalArgumentException("such a column can only be tested for null");
      };
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(TEMPORAL_ADVICE, e);
    } catch (ArithmeticException | UnsupportedOperationException e) {
      throw new IllegalArgumentException("it is out of range", e);
    }
  }

  private static Object converted(Literal<?> literal, Type type) {
    Literal<?> converted = literal.to(type);
    if (converted == null) {
      throw new IllegalArgumentException(
          switch (type.typeId()) {
            case BINARY, FIXED -> "write its bytes in hexadecimal";
            case BOOLEAN -> "write true or false";
            default -> "write it as text, in quotes";
          });
    }
    return converted.value();
  }

  private static Object checked(Object value) {
    if (!(value instanceof CharSequence text)) {
      return value;
    }
    if (text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new IllegalArgumentException("it holds half of a surrogate pair");
    }
    return text.toString();
  }

  private static BigDecimal number(Object value) {
    if (value instanceof BigDecimal exact) {
      if (Math.abs((long) exact.scale()) > MAX_EXPONENT) {
        throw new ArithmeticException();
      }
      return exact;
    }
    if (value instanceof Integer || value instanceof Long) {
      return BigDecimal.valueOf(((Number) value).longValue());
    }
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return BigDecimal.valueOf(number.doubleValue());
    }
    throw new IllegalArgumentException("write a finite number, without quotes");
  }

  private static Coercion whole(
      BigDecimal value, long least, long most, Function<BigDecimal, Object> narrow) {
    if (value.compareTo(BigDecimal.valueOf(most)) > 0) {
      return new Between(narrow.apply(BigDecimal.valueOf(most)), null);
    }
    if (value.compareTo(BigDecimal.valueOf(least)) < 0) {
      return new Between(null, narrow.apply(BigDecimal.valueOf(least)));
    }
    return rescaled(value, 0, narrow);
  }

  private static Coercion rescaled(
      BigDecimal value, int scale, Function<BigDecimal, Object> narrow) {
    BigDecimal below = value.setScale(scale, RoundingMode.FLOOR);
    BigDecimal above = value.setScale(scale, RoundingMode.CEILING);
    return below.compareTo(above) == 0
        ? new Exact(narrow.apply(below))
        : new Between(narrow.apply(below), narrow.apply(above));
  }

  private static Coercion decimal(Object value, int scale, Client client) {
    if (value instanceof CharSequence text && text.length() > MAX_DECIMAL_CHARS) {
      throw new IllegalArgumentException("it has more than " + MAX_DECIMAL_CHARS + " characters");
    }
    BigDecimal number;
    try {
      number = number(value instanceof CharSequence text ? new BigDecimal(text.toString()) : value);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("it is no number", e);
    }
    BigDecimal most = new BigDecimal(LARGEST_UNSCALED, scale);
    if (number.abs().compareTo(most) > 0) {
      return number.signum() > 0 ? new Between(most, null) : new Between(null, most.negate());
    }
    if (value instanceof Double || value instanceof Float) {
      if (client != Client.REST) {
        return new Exact(number.setScale(scale, RoundingMode.HALF_UP)); // As Iceberg binds it.
      }
      if (number.stripTrailingZeros().precision() > EXACT_DOUBLE_DIGITS) {
        throw new IllegalArgumentException(
            "a JSON number may have lost digits, so send it as a string");
      }
    }
    return rescaled(number, scale, same -> same);
  }

  private static Number floating(Object value) {
    if (value instanceof Number number) {
      return number;
    }
    // PyIceberg sends the 3.5 of a filter given as text as a decimal, which is a JSON string.
    if (DECIMAL_TEXT.matcher(value.toString()).matches()) {
      return Double.valueOf(value.toString());
    }
    return switch (value.toString().toLowerCase(Locale.ROOT)) {
      case "infinity", "+infinity", "inf" -> Double.POSITIVE_INFINITY;
      case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
      case "nan" -> throw new IllegalArgumentException("NaN has a test of its own, is-nan");
      default -> throw new IllegalArgumentException("it is no number");
    };
  }

  private static Coercion single(Number value) {
    float narrow = value.floatValue();
    if (Float.isFinite(narrow) || Double.isInfinite(value.doubleValue())) {
      return new Exact(narrow);
    }
    return narrow > 0
        ? new Between(Float.MAX_VALUE, narrow)
        : new Between(narrow, -Float.MAX_VALUE);
  }

  private static Object temporal(Literal<?> literal, Type type, Client client) {
    Type.TypeID id = type.typeId();
    if (literal.value() instanceof CharSequence text
        && (id == Type.TypeID.TIMESTAMP || id == Type.TypeID.TIMESTAMP_NANO)) {
      return timestamp(text.toString(), type);
    }
    if (literal.value() instanceof Long number
        && id == Type.TypeID.TIMESTAMP_NANO
        && client != Client.LIBRARY) {
      if (number != 0 && number >= Long.MIN_VALUE / 1000 && number <= Long.MAX_VALUE / 1000) {
        throw new IllegalArgumentException(
            "it could be microseconds or nanoseconds, so send an ISO-8601 string");
      }
      return number;
    }
    Object value = converted(literal, type);
    if (id == Type.TypeID.TIME) {
      ChronoField.MICRO_OF_DAY.range().checkValidValue((Long) value, ChronoField.MICRO_OF_DAY);
    }
    return value;
  }

  private static long timestamp(String text, Type type) {
    boolean zoned =
        type.equals(Types.TimestampType.withZone())
            || type.equals(Types.TimestampNanoType.withZone());
    ChronoUnit unit = type.typeId() == Type.TypeID.TIMESTAMP ? ChronoUnit.MICROS : ChronoUnit.NANOS;
    return unit.between(DateTimeUtil.EPOCH, instant(text, zoned));
  }

  /**
   * Reads a timestamp. A missing time is midnight, and a missing offset is UTC.
   *
   * @throws IllegalArgumentException with the reason, if it is none
   */
  public static OffsetDateTime instant(String text, boolean zoned) {
    TemporalAccessor parsed;
    try {
      parsed = TIMESTAMPS.parse(text.replaceFirst(" ", "T"));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(TEMPORAL_ADVICE, e);
    }
    ZoneOffset offset =
        Objects.requireNonNullElse(parsed.query(TemporalQueries.offset()), ZoneOffset.UTC);
    if (!zoned && !offset.equals(ZoneOffset.UTC)) {
      throw new IllegalArgumentException("the column has no time zone, so leave out the offset");
    }
    LocalTime time =
        Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
    return OffsetDateTime.of(LocalDate.from(parsed), time, offset);
  }
}
