package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.Manifest;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A list of data files, as runs of neighbouring entries. An equality delete file often applies to a
 * whole partition, which then costs as little as one file.
 */
final class EntryRuns {
  private Manifest[] manifests = new Manifest[1];
  private int[] firstEntries = new int[1];

  /** Each run's place in the list. */
  private int[] starts = new int[1];

  private int runs;
  private int size;

  /** Adds a file, and returns whether it starts a run. */
  boolean add(Manifest manifest, int entry) {
    int last = runs - 1;
    boolean continues =
        runs > 0
            && manifests[last].id().equals(manifest.id())
            && firstEntries[last] + size - starts[last] == entry;
    if (!continues) {
      if (runs == starts.length) {
        manifests = Arrays.copyOf(manifests, runs * 2);
        firstEntries = Arrays.copyOf(firstEntries, runs * 2);
        starts = Arrays.copyOf(starts, runs * 2);
      }
      manifests[runs] = manifest;
      firstEntries[runs] = entry;
      starts[runs++] = size;
    }
    size++;
    return !continues;
  }

  /** The files' locations, which stay in the index until they are asked for. */
  List<String> locations(Page page) {
    return new AbstractList<>() {
      @Override
      public String get(int place) {
        int found = Arrays.binarySearch(starts, 0, runs, Objects.checkIndex(place, size));
        int run = found >= 0 ? found : -found - 2;
        int entry = firstEntries[run] + place - starts[run];
        return page.open(manifests[run]).keepingPages().file(entry, new FileRow()).path();
      }

      @Override
      public int size() {
        return size;
      }
    };
  }
}
