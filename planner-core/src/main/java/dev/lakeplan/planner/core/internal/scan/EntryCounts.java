package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.index.Entries;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestAccess;
import dev.lakeplan.planner.core.internal.index.ManifestGroup;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.internal.Weighed;
import java.util.Iterator;
import java.util.List;

/** The numbers of entries of a list's manifests, by their row in the list. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record EntryCounts(int[] entries, int[] liveFiles, boolean contradictList) implements Weighed {
  private record Key(Object group) {}

  /** Reads every manifest of a group, unless an earlier scan has counted them. */
  static EntryCounts of(ManifestIndex index, ManifestGroup group, ManifestAccess access) {
    Key key = new Key(group.identity());
    return index.heap().get(key, EntryCounts.class, () -> count(index, group.manifests(), access));
  }

  private static EntryCounts count(
      ManifestIndex index, List<Manifest> manifests, ManifestAccess access) {
    int[] entries = new int[manifests.size()];
    int[] liveFiles = new int[manifests.size()];
    boolean contradictList = false;
    Iterator<Entries> read = index.map(manifests, access, IndexedManifest::entries);
    for (int row = 0; read.hasNext(); row++) {
      Entries next = read.next();
      entries[row] = next.size();
      liveFiles[row] = Bits.count(next.live());
      contradictList |= isMiscounted(manifests.get(row), next);
    }
    return new EntryCounts(entries, liveFiles, contradictList);
  }

  /** Whether a manifest's list gives it another number of entries than it has. */
  static boolean isMiscounted(Manifest manifest, Entries entries) {
    int listed = manifest.listed().entries();
    return listed != ListedManifest.UNKNOWN && listed != entries.size();
  }

  @Override
  public long heapBytes() {
    return 96 + entries.length * 8L;
  }
}
