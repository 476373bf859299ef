package dev.lakeplan.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;

/**
 * A manifest entry can only name an order that the table has registered. So a file that is sorted
 * on request has a hash of its order in its name, before the extension.
 */
public final class SortMarks {

  private static final Pattern MARKED = Pattern.compile(".*(\\.by-\\p{XDigit}{16})\\.parquet");

  private SortMarks() {}

  /** The mark of an order. */
  public static String of(SortOrder order, boolean zOrder) {
    StringBuilder text = new StringBuilder(zOrder ? "z" : "linear");
    for (SortField field : order.fields()) {
      text.append(' ')
          .append(field.sourceId())
          .append(field.direction().name())
          .append(field.nullOrder().name());
    }
    return ".by-"
        + HexFormat.of().toHexDigits(MurmurHash3.hash128x64(text.toString().getBytes(UTF_8))[0]);
  }

  /** The mark in a file's location, if it has one. */
  public static Optional<String> in(String location) {
    return Optional.of(MARKED.matcher(location))
        .filter(Matcher::matches)
        .map(name -> name.group(1));
  }
}
