package dev.lakeplan.compaction.iceberg;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.compaction.spi.Layout;
import dev.lakeplan.iceberg.internal.SortMarks;
import dev.lakeplan.iceberg.internal.column.RowOrder;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/**
 * The order that a compaction gives rows, and how it knows the files that have it already.
 *
 * <p>A file that is sorted on request has one of the {@link SortMarks} in its name.
 *
 * @param order the columns and their directions; unsorted if rows keep their order
 * @param requested whether the request named it, and not the table
 * @param registered the table's orders that imply this one, by their ids
 */
record Ordering(
    SortOrder order, boolean zOrder, boolean requested, Map<Integer, SortOrder> registered) {
  /** What {@link #runOf} gives for a file in another order. */
  static final long UNSORTED = 0;

  private static final int MAX_Z_COLUMNS = 8;
  private static final Pattern TERM =
      Pattern.compile("(?is)(.*?)(?:\\s+(asc|desc))?(?:\\s+nulls\\s+(first|last))?");
  private static final Pattern OUR_NAME =
      Pattern.compile(
          "compacted\\.(\\p{XDigit}{16})\\.\\d+-\\d+(\\.by-\\p{XDigit}{16})?\\.parquet");

  /**
   * Finds a request's columns in a schema.
   *
   * @throws InvalidOptionsException if rows cannot be sorted by one of them
   */
  static Ordering of(Table table, Schema schema, Layout layout) {
    boolean requested = !layout.sortBy().isEmpty();
    SortOrder order =
        requested ? parse(schema, layout) : RowOrder.usable(table.sortOrder(), schema);
    Map<Integer, SortOrder> registered = new TreeMap<>(table.sortOrders());
    registered.values().removeIf(other -> layout.zOrder() || !other.satisfies(order));
    return new Ordering(order, layout.zOrder(), requested, registered);
  }

  private static SortOrder parse(Schema schema, Layout layout) {
    if (layout.zOrder() && (layout.sortBy().size() < 2 || layout.sortBy().size() > MAX_Z_COLUMNS)) {
      throw new InvalidOptionsException("A Z-order needs from 2 to " + MAX_Z_COLUMNS + " columns");
    }
    SortOrder.Builder order = SortOrder.builderFor(schema);
    Set<String> seen = new HashSet<>();
    for (String text : layout.sortBy()) {
      Matcher term = TERM.matcher(text);
      boolean plain = layout.zOrder() || schema.idToName().containsValue(text) || !term.matches();
      String name = column(schema, plain ? text : term.group(1));
      if (!seen.add(name)) {
        throw new InvalidOptionsException("The column " + name + " is named twice to sort by");
      }
      boolean descending = !plain && "desc".equalsIgnoreCase(term.group(2));
      String nulls = plain ? null : term.group(3);
      boolean nullsLast = nulls == null ? descending : nulls.equalsIgnoreCase("last");
      order.sortBy(
          Expressions.ref(name),
          descending ? SortDirection.DESC : SortDirection.ASC,
          nullsLast ? NullOrder.NULLS_LAST : NullOrder.NULLS_FIRST);
    }
    return order.build();
  }

  private static String column(Schema schema, String name) {
    Types.NestedField field = name.isEmpty() ? null : schema.findField(name);
    if (field == null) {
      throw new InvalidOptionsException(
          "Cannot sort by '%s': the table has no such column. Its columns are %s"
              .formatted(
                  name,
                  schema.columns().stream()
                      .map(Types.NestedField::name)
                      .collect(Collectors.joining(", "))));
    } else if (schema.accessorForField(field.fieldId()) == null) {
      throw new InvalidOptionsException(
          "Cannot sort by " + name + ": it lies inside a list or a map");
    } else if (!field.type().isPrimitiveType()
        || field.type() instanceof Types.GeometryType
        || field.type() instanceof Types.GeographyType) {
      throw new InvalidOptionsException(
          "Cannot sort by %s: values of type %s have no order".formatted(name, field.type()));
    }
    return name;
  }

  boolean sorts() {
    return order.isSorted();
  }

  /** The columns that were named, whose bounds must tell the new files apart. */
  Set<Integer> requestedColumns() {
    return order.fields().stream()
        .filter(field -> requested)
        .map(SortField::sourceId)
        .collect(Collectors.toSet());
  }

  /** The order for the new files' entries, which is none unless the table knows it. */
  SortOrder forEntries() {
    return requested
        ? registered.values().stream()
            .filter(order::sameOrder)
            .findFirst()
            .orElse(SortOrder.unsorted())
        : order;
  }

  /** Names a part of a run of files, given the run's 16 hex digits. */
  String fileName(String run, int task, int part) {
    return "compacted." + run + "." + task + "-" + part + suffix() + ".parquet";
  }

  private String suffix() {
    return requested ? SortMarks.of(order, zOrder) : "";
  }

  /** Gives for each file a number that it shares only with files that were sorted along with it. */
  ToLongFunction<DataFile> runOf() {
    String suffix = suffix();
    return file -> {
      boolean inOrder =
          !sorts() || (file.sortOrderId() != null && registered.containsKey(file.sortOrderId()));
      if (requested) {
        Matcher name =
            OUR_NAME.matcher(file.location().substring(file.location().lastIndexOf('/') + 1));
        if (name.matches() && (inOrder || suffix.equals(name.group(2)))) {
          return HexFormat.fromHexDigitsToLong(name.group(1));
        }
      }
      return inOrder ? PathHash.of(file.location()) : UNSORTED;
    };
  }
}
