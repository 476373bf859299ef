package dev.lakeplan.manifestsort;

import dev.lakeplan.batch.SortKeys;
import dev.lakeplan.manifestsort.spi.Entries;
import dev.lakeplan.manifestsort.spi.KeyField;
import dev.lakeplan.manifestsort.spi.Manifest;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The fields that entries are sorted by. */
record SortKey(List<KeyField> fields) {
  /** Keeps entries as they are. */
  static final SortKey NONE = new SortKey(List.of());

  private List<KeyField> fieldsIn(Manifest manifest) {
    return fields.stream()
        .filter(field -> field.isBound() || manifest.group().fields().contains(field))
        .toList();
  }

  /** The key of each entry of a manifest. */
  IntFunction<byte[]> of(Manifest manifest, Entries entries) {
    List<IntFunction<byte[]>> parts = fieldsIn(manifest).stream().map(entries::keys).toList();
    byte[][] values = new byte[parts.size()][];
    return entry -> {
      Arrays.setAll(values, i -> parts.get(i).apply(entry));
      return SortKeys.join(values);
    };
  }

  /**
   * A manifest's span, if its list tells. A list has a range for each field, not for the whole key,
   * so only the fields up to the first that varies are known. The span is drawn to leave out both
   * end values: manifests that were cut from one sorted stream then never overlap.
   */
  Optional<Span> listedSpan(Manifest manifest) {
    byte[] shared = new byte[0];
    for (KeyField field : fieldsIn(manifest)) {
      Manifest.Range range = manifest.ranges().get(field);
      if (range == null) {
        return Optional.empty();
      }
      byte[] least = range.hasNull() ? SortKeys.ofNull() : range.least().key();
      if (Arrays.compareUnsigned(least, range.most().key()) < 0) {
        return Optional.of(
            new Span(
                manifest,
                SortKeys.join(shared, least, SortKeys.last()),
                SortKeys.join(shared, range.most().key())));
      }
      shared = SortKeys.join(shared, least);
    }
    return Optional.of(new Span(manifest, shared, shared));
  }

  Span readSpan(Manifest manifest, Entries entries) {
    List<byte[]> keys = IntStream.range(0, entries.size()).mapToObj(of(manifest, entries)).toList();
    return keys.isEmpty()
        ? new Span(manifest, new byte[0], new byte[0])
        : new Span(
            manifest, Collections.min(keys, Span.KEY_ORDER), Collections.max(keys, Span.KEY_ORDER));
  }
}
