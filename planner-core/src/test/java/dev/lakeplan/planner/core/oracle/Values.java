package dev.lakeplan.planner.core.oracle;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.FixedType;

/** Column values, in Iceberg's internal Java classes. */
final class Values {
  private static final long HOUR_MICROS = 3_600_000_000L;
  private static final long YEAR_2024_MICROS = 1_704_067_200_000_000L;
  private static final List<String> STEMS =
      List.of("", "a", "a\"b\\", "shared-prefix-", "shared-prefix-of-many-bytes-", "é", "😀");

  private Values() {}

  /** A value close to a place on the type's scale, or now and then an awkward one. */
  static Object near(Dice dice, Type type, int place, int awkwardPercent) {
    return dice.percent(awkwardPercent)
        ? dice.pick(awkward(type))
        : at(type, place + dice.between(-2, 2));
  }

  /** Ordinary values. They mostly rise with the place, so nearby places make tight bounds. */
  static Object at(Type type, int place) {
    return switch (type.typeId()) {
      case BOOLEAN -> place > 0;
      case INTEGER -> place;
      case LONG -> Math.abs(place) < 20 ? place : place * 1_000_000_007L;
      case FLOAT -> place % 3 == 0 ? place / 4f : place / 10f;
      case DOUBLE ->
          place % 4 == 0 ? place / 10d : (double) (Float) at(Types.FloatType.get(), place);
      case DATE -> place * 11;
      case TIME -> Math.floorMod(12 * HOUR_MICROS + place * 60_000_001L, 24 * HOUR_MICROS);
      case TIMESTAMP -> micros(place);
      case TIMESTAMP_NANO -> micros(place) * 1000 + place % 3;
      case STRING -> STEMS.get(Math.floorMod(place >> 3, STEMS.size())) + (5000 + place);
      // As in every standard UUID, the variant bit is set.
      case UUID -> new UUID((long) place << 52, Long.MIN_VALUE | place);
      case FIXED -> bytes(((FixedType) type).length(), place);
      case BINARY -> bytes(place % 3 == 0 ? 11 : 2, place);
      case DECIMAL -> decimal((DecimalType) type, place);
      default -> throw new IllegalArgumentException("No values of " + type);
    };
  }

  /** The value as a reader sees it after its column was promoted. */
  static Object promoted(Object value, Type type) {
    if (value instanceof Integer number && type.typeId() == Type.TypeID.LONG) {
      return number.longValue();
    }
    if (value instanceof Float number && type.typeId() == Type.TypeID.DOUBLE) {
      return number.doubleValue();
    }
    return value;
  }

  private static List<?> awkward(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> List.of(true, false);
      case INTEGER -> List.of(Integer.MIN_VALUE, Integer.MAX_VALUE, 0, -1);
      case LONG -> List.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L, -1L, 1L << 31, (1L << 53) + 1);
      case FLOAT ->
          List.of(
              Float.NaN,
              Float.NaN,
              Float.POSITIVE_INFINITY,
              Float.NEGATIVE_INFINITY,
              -0f,
              0f,
              Float.MIN_VALUE,
              Float.MAX_VALUE,
              -Float.MAX_VALUE,
              0.1f);
      case DOUBLE ->
          List.of(
              Double.NaN,
              Double.NaN,
              Double.POSITIVE_INFINITY,
              Double.NEGATIVE_INFINITY,
              -0d,
              0d,
              Double.MIN_VALUE,
              Double.MAX_VALUE,
              -Double.MAX_VALUE,
              0.1,
              (double) 0.1f);
      case DATE -> List.of(0, -1, -365, -719_893, 2_932_896, 2_932_897);
      case TIME -> List.of(0L, 1L, 1000L, 24 * HOUR_MICROS - 1);
      case TIMESTAMP ->
          List.of(
              0L,
              -1L,
              -HOUR_MICROS,
              -24 * HOUR_MICROS,
              YEAR_2024_MICROS,
              YEAR_2024_MICROS - 1,
              -62_198_755_200_000_000L,
              253_402_300_800_000_000L);
      case TIMESTAMP_NANO ->
          List.of(0L, -1L, 999L, YEAR_2024_MICROS * 1000 - 1, Long.MAX_VALUE, -9_000L << 49);
      case STRING ->
          List.of(
              "",
              "\0",
              "a",
              "a\0",
              "\"",
              "\\",
              "\n\t",
              "\uffff",
              "\ue000",
              "😀",
              "😀😁",
              "😀😁x",
              "a😀",
              "\udbff\udfff",
              "shared-p",
              "shared-pr",
              "shared-prefix-of-many-bytes");
      case UUID ->
          List.of(new UUID(-1, -1), new UUID(Long.MAX_VALUE, -1), new UUID(Long.MIN_VALUE, -2));
      case FIXED ->
          List.of(
              filled(((FixedType) type).length(), 0), filled(((FixedType) type).length(), 0xff));
      case BINARY ->
          List.of(
              filled(0, 0),
              filled(1, 0),
              filled(8, 0),
              filled(9, 0),
              filled(1, 0x80),
              filled(20, 0xff));
      case DECIMAL -> awkwardDecimals((DecimalType) type);
      default -> throw new IllegalArgumentException("No values of " + type);
    };
  }

  private static long micros(int place) {
    long origin = place > 10 ? YEAR_2024_MICROS : 0;
    return origin + place * 7 * HOUR_MICROS + place % 2;
  }

  private static BigDecimal decimal(DecimalType type, int place) {
    BigInteger unscaled = BigInteger.valueOf(place * 5L);
    boolean beyondLong = type.precision() > 25 && Math.abs(place) > 10;
    return new BigDecimal(beyondLong ? unscaled.shiftLeft(64) : unscaled, type.scale());
  }

  private static List<BigDecimal> awkwardDecimals(DecimalType type) {
    // One digit short of the precision, so that truncate[W] of the least value still fits.
    BigInteger most = BigInteger.TEN.pow(type.precision() - 1).subtract(BigInteger.ONE);
    BigInteger pastLong = BigInteger.ONE.shiftLeft(63).min(most);
    return Stream.of(most, pastLong, BigInteger.ZERO, BigInteger.ONE, BigInteger.valueOf(128))
        .flatMap(unscaled -> Stream.of(unscaled, unscaled.negate()))
        .map(unscaled -> new BigDecimal(unscaled, type.scale()))
        .toList();
  }

  private static ByteBuffer bytes(int length, int place) {
    return filled(length, 0x7f).putShort(length - 2, (short) (0x8000 + place));
  }

  private static ByteBuffer filled(int length, int value) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) value);
    return ByteBuffer.wrap(bytes);
  }
}
