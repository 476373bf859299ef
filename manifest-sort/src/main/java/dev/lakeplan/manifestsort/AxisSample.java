package dev.lakeplan.manifestsort;

import dev.lakeplan.batch.SortKeys;
import dev.lakeplan.manifestsort.spi.Entries;
import dev.lakeplan.manifestsort.spi.KeyField;
import dev.lakeplan.manifestsort.spi.Manifest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Some of the partitions, or buckets, that a table's files are in. Any thread may add to it. */
final class AxisSample {
  private static final int SAMPLE_SIZE = 256;

  private final List<KeyField> fields;

  /** The distinct values with the least hashes: a fair sample, and the same one in every run. */
  private final TreeMap<Long, List<byte[]>> sample = new TreeMap<>();

  AxisSample(List<KeyField> fields) {
    this.fields = fields;
  }

  synchronized void add(Manifest manifest, Entries entries) {
    if (!manifest.group().fields().containsAll(fields)) {
      return;
    }
    List<IntFunction<byte[]>> columns = fields.stream().map(entries::keys).toList();
    for (int entry = 0; entry < entries.size(); entry++) {
      List<byte[]> value = new ArrayList<>();
      long hash = 0;
      for (IntFunction<byte[]> column : columns) {
        value.add(column.apply(entry));
        for (byte each : value.get(value.size() - 1)) {
          hash = Long.rotateLeft((hash + each + 1) * 0x9E3779B97F4A7C15L, 29);
        }
      }
      if (sample.put(hash, value) == null && sample.size() > SAMPLE_SIZE) {
        sample.pollLastEntry();
      }
    }
  }

  int size() {
    return sample.size();
  }

  Inspection.Axis axis(List<Manifest> manifests) {
    KeyField first = fields.get(0);
    TreeMap<byte[], String> ends = new TreeMap<>(Span.KEY_ORDER);
    for (Manifest manifest : manifests) {
      Manifest.Range range = manifest.ranges().get(first);
      if (range != null) {
        ends.put(range.least().key(), range.least().label());
        ends.put(range.most().key(), range.most().label());
      }
    }
    // The sample spaces the ends as the values between them are.
    TreeSet<byte[]> marks = new TreeSet<>(ends.navigableKeySet());
    sample.values().forEach(value -> marks.add(value.get(0)));
    List<byte[]> places = List.copyOf(marks);
    return new Inspection.Axis(
        first.kind(),
        first.name(),
        ends.isEmpty() ? "" : ends.firstEntry().getValue(),
        ends.isEmpty() ? "" : ends.lastEntry().getValue(),
        sample.values().stream()
                .mapToLong(
                    value ->
                        manifests.stream().filter(manifest -> mayHold(manifest, value)).count())
                .average()
                .orElse(manifests.size())
            / manifests.size(),
        manifests.stream().map(manifest -> extent(manifest.ranges().get(first), places)).toList());
  }

  private static Inspection.Extent extent(Manifest.@Nullable Range range, List<byte[]> places) {
    if (range == null) {
      return new Inspection.Extent(0, 1);
    }
    double from = Collections.binarySearch(places, range.least().key(), Span.KEY_ORDER);
    double to = Collections.binarySearch(places, range.most().key(), Span.KEY_ORDER) + 1;
    return new Inspection.Extent(from / places.size(), to / places.size());
  }

  private boolean mayHold(Manifest manifest, List<byte[]> value) {
    for (int i = 0; i < fields.size(); i++) {
      Manifest.Range range = manifest.ranges().get(fields.get(i));
      byte[] key = value.get(i);
      boolean inside =
          range == null
              || (Arrays.equals(key, SortKeys.ofNull())
                  ? range.hasNull()
                  : Span.KEY_ORDER.compare(range.least().key(), key) <= 0
                      && Span.KEY_ORDER.compare(key, range.most().key()) <= 0);
      if (!inside) {
        return false;
      }
    }
    return true;
  }
}
