package dev.lakeplan.shards.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.SortKeys;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * A column's values as shard specs have them. Hashes and stored ranges depend on this text, so it
 * must never change. A type's promotion changes none of it.
 */
public record KeyText(Type type) {
  /**
   * Floating-point numbers have values that are equal but differ, and no text that every JVM agrees
   * on.
   */
  public boolean isSupported() {
    return switch (type.typeId()) {
      case BOOLEAN,
          INTEGER,
          LONG,
          DECIMAL,
          DATE,
          TIME,
          TIMESTAMP,
          TIMESTAMP_NANO,
          STRING,
          UUID,
          FIXED,
          BINARY ->
          true;
      default -> false;
    };
  }

  /** Whether values of a type, as Iceberg spells it, have the same text and order as this one's. */
  public boolean agreesWith(String other) {
    return family(type.toString()).equals(family(other));
  }

  private static String family(String type) {
    return type.equals("int") ? "long" : type.replaceFirst("^decimal\\(\\d+", "decimal(");
  }

  /** The text of a value in Iceberg's internal representation. */
  public @Nullable String of(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case DECIMAL ->
          ((BigDecimal) value)
              .setScale(((Types.DecimalType) type).scale(), RoundingMode.UNNECESSARY)
              .toPlainString();
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
      case TIME -> DateTimeUtil.timeFromMicros((Long) value).toString();
      case TIMESTAMP -> DateTimeUtil.timestampFromMicros((Long) value).toString();
      case TIMESTAMP_NANO -> DateTimeUtil.timestampFromNanos((Long) value).toString();
      case FIXED, BINARY -> HexFormat.of().formatHex(ByteBuffers.toByteArray((ByteBuffer) value));
      default -> value.toString();
    };
  }

  /** Bytes in the order of Iceberg's comparators. */
  public byte[] sortKey(@Nullable String text) {
    if (text == null) {
      return SortKeys.ofNull();
    }
    return switch (type.typeId()) {
      case INTEGER, LONG -> SortKeys.of(Long.parseLong(text));
      case DECIMAL -> SortKeys.of(new BigDecimal(text).unscaledValue());
      case DATE -> SortKeys.of(LocalDate.parse(text).toEpochDay());
      case TIME -> SortKeys.of(LocalTime.parse(text).toNanoOfDay());
      case TIMESTAMP, TIMESTAMP_NANO -> {
        LocalDateTime time = LocalDateTime.parse(text);
        yield SortKeys.join(
            SortKeys.of(time.toLocalDate().toEpochDay()),
            SortKeys.of(time.toLocalTime().toNanoOfDay()));
      }
      case UUID -> {
        UUID uuid = UUID.fromString(text);
        yield SortKeys.join(
            SortKeys.of(uuid.getMostSignificantBits()),
            SortKeys.of(uuid.getLeastSignificantBits()));
      }
      default -> SortKeys.of(text.getBytes(UTF_8));
    };
  }
}
