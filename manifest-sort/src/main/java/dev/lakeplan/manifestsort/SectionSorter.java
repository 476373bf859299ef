package dev.lakeplan.manifestsort;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.SortKeys;
import dev.lakeplan.batch.SortedRecords;
import dev.lakeplan.batch.SpillSorter;
import dev.lakeplan.manifestsort.spi.Manifest;
import dev.lakeplan.manifestsort.spi.Rewrite;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;

/** Sorts the entries of some manifests into new ones. Entries with equal keys keep their order. */
record SectionSorter(ManifestScan scan, SortKey key, Rewrite rewrite) {
  private static final int ENTRIES_PER_REPORT = 4096;

  void sort(List<Manifest> section) {
    Map<String, Integer> places = new HashMap<>();
    section.forEach(manifest -> places.put(manifest.path(), places.size()));
    LongAdder count = new LongAdder();
    try (SpillSorter sorter = new SpillSorter(scan.workspace(), scan.threadsFor(section))) {
      scan.forEach(
          "Reading manifests",
          section,
          () -> {
            SpillSorter.Input input = sorter.newInput();
            return (manifest, entries) -> {
              byte[] place = SortKeys.of(requireNonNull(places.get(manifest.path())).longValue());
              IntFunction<byte[]> keys = key.of(manifest, entries);
              for (int entry = 0; entry < entries.size(); entry++) {
                input.add(SortKeys.join(keys.apply(entry), place), entries.encode(entry));
              }
              count.add(entries.size());
            };
          });
      rewrite.write(
          section,
          PassOptions.leastOf(scan.table().targetManifestBytes()),
          values(sorter.sorted(), count.sum()));
    }
  }

  private Iterator<ByteBuffer> values(SortedRecords sorted, long total) {
    return new Iterator<>() {
      private long done;

      @Override
      public boolean hasNext() {
        return done < total;
      }

      @Override
      public ByteBuffer next() {
        if (!sorted.next()) {
          throw new NoSuchElementException(
              "The sorter returned " + done + " of " + total + " entries");
        }
        if (++done % ENTRIES_PER_REPORT == 0 || done == total) {
          scan.progress().report("Writing manifests", done, total);
        }
        return sorted.value();
      }
    };
  }
}
