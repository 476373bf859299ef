package dev.lakeplan.shards.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.SortKeys;
import dev.lakeplan.shards.iceberg.internal.KeyText;
import dev.lakeplan.shards.spi.Domain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundReference;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Values of one column, as ranges of their sort keys.
 *
 * @param ranges disjoint, each from its key up to but not including its value
 * @param named values among which are all that it holds; null if the filter does not name them
 */
record ColumnDomain(
    KeyText column, NavigableMap<byte[], byte[]> ranges, @Nullable List<@Nullable String> named)
    implements Domain {
  private static final Comparator<byte[]> ORDER = Arrays::compareUnsigned;

  /**
   * What a bound filter allows in each column that it restricts, by field id. It may allow more.
   */
  static Map<Integer, ColumnDomain> of(Expression filter) {
    if (filter instanceof And and) {
      Map<Integer, ColumnDomain> both = new HashMap<>(of(and.left()));
      of(and.right()).forEach((id, domain) -> both.merge(id, domain, ColumnDomain::intersect));
      return both;
    }
    if (filter instanceof Or or) {
      Map<Integer, ColumnDomain> either = new HashMap<>(of(or.left()));
      Map<Integer, ColumnDomain> right = of(or.right());
      either.keySet().retainAll(right.keySet());
      either.replaceAll((id, domain) -> domain.union(requireNonNull(right.get(id))));
      return either;
    }
    if (filter instanceof BoundPredicate<?> predicate
        && predicate.term() instanceof BoundReference<?> column
        && new KeyText(column.type()).isSupported()) {
      return ofPredicate(predicate, new KeyText(column.type()))
          .map(domain -> Map.of(column.fieldId(), domain))
          .orElse(Map.of());
    }
    return Map.of();
  }

  private static Optional<ColumnDomain> ofPredicate(BoundPredicate<?> predicate, KeyText column) {
    return switch (predicate.op()) {
      case IS_NULL -> Optional.of(points(column, Collections.singleton(null)));
      case EQ ->
          Optional.of(points(column, List.of(predicate.asLiteralPredicate().literal().value())));
      case IN -> Optional.of(points(column, predicate.asSetPredicate().literalSet()));
      // Engines disagree on the order of UUIDs.
      case LT, LT_EQ, GT, GT_EQ ->
          column.type().typeId() == Type.TypeID.UUID
              ? Optional.empty()
              : Optional.of(range(column, predicate));
      default -> Optional.empty();
    };
  }

  private static ColumnDomain points(KeyText column, Collection<?> values) {
    NavigableMap<byte[], byte[]> ranges = new TreeMap<>(ORDER);
    List<@Nullable String> texts = new ArrayList<>();
    values.forEach(value -> texts.add(column.of(value)));
    texts.forEach(text -> ranges.put(column.sortKey(text), after(column.sortKey(text))));
    return new ColumnDomain(column, ranges, texts);
  }

  /** As in Iceberg's evaluator, null is less than any value. */
  private static ColumnDomain range(KeyText column, BoundPredicate<?> predicate) {
    byte[] key = column.sortKey(column.of(predicate.asLiteralPredicate().literal().value()));
    NavigableMap<byte[], byte[]> ranges = new TreeMap<>(ORDER);
    switch (predicate.op()) {
      case LT -> ranges.put(SortKeys.ofNull(), key);
      case LT_EQ -> ranges.put(SortKeys.ofNull(), after(key));
      case GT -> ranges.put(after(key), SortKeys.last());
      default -> ranges.put(key, SortKeys.last());
    }
    return new ColumnDomain(column, ranges, null);
  }

  private static byte[] after(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  private ColumnDomain intersect(ColumnDomain other) {
    NavigableMap<byte[], byte[]> shared = new TreeMap<>(ORDER);
    ranges.forEach(
        (from, to) ->
            other
                .ranges
                .subMap(Objects.requireNonNullElse(other.ranges.floorKey(from), from), to)
                .forEach(
                    (otherFrom, otherTo) -> {
                      if (ORDER.compare(otherTo, from) > 0) {
                        shared.put(
                            Collections.max(List.of(from, otherFrom), ORDER),
                            Collections.min(List.of(to, otherTo), ORDER));
                      }
                    }));
    ColumnDomain both = new ColumnDomain(column, shared, null);
    List<@Nullable String> candidates = named != null ? named : other.named;
    return candidates == null
        ? both
        : new ColumnDomain(column, shared, candidates.stream().filter(both::contains).toList());
  }

  private ColumnDomain union(ColumnDomain other) {
    BinaryOperator<byte[]> later = BinaryOperator.maxBy(ORDER);
    NavigableMap<byte[], byte[]> all = new TreeMap<>(ranges);
    other.ranges.forEach((from, to) -> all.merge(from, to, later));
    NavigableMap<byte[], byte[]> joined = new TreeMap<>(ORDER);
    all.forEach(
        (from, to) ->
            joined.merge(
                joined.isEmpty() || ORDER.compare(joined.lastEntry().getValue(), from) < 0
                    ? from
                    : joined.lastKey(),
                to,
                later));
    return new ColumnDomain(
        column,
        joined,
        named == null || other.named == null
            ? null
            : Stream.concat(named.stream(), other.named.stream()).toList());
  }

  private boolean overlaps(byte[] from, byte[] to) {
    Map.Entry<byte[], byte[]> last = ranges.lowerEntry(to);
    return last != null && ORDER.compare(last.getValue(), from) > 0;
  }

  @Override
  public Optional<List<@Nullable String>> points() {
    return Optional.ofNullable(named);
  }

  @Override
  public boolean contains(@Nullable String value) {
    return overlaps(column.sortKey(value), after(column.sortKey(value)));
  }

  @Override
  public boolean hasBetween(@Nullable String low, @Nullable String high) {
    return overlaps(after(column.sortKey(low)), column.sortKey(high));
  }

  @Override
  public boolean hasAbove(@Nullable String value) {
    return overlaps(after(column.sortKey(value)), SortKeys.last());
  }

  @Override
  public boolean hasBelow(@Nullable String value) {
    return overlaps(SortKeys.ofNull(), column.sortKey(value));
  }
}
