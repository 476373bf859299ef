package dev.lakeplan.planner.core.internal.deletes;

import dev.lakeplan.planner.UnreadableMetadataException;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestAccess;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Finds the delete files that apply to data files. It serves one thread.
 *
 * <p>The row filter drops no delete file, as with Iceberg's {@code ignoreResiduals()}: a client
 * that rewrites the data file would bring that file's deleted rows back.
 */
public final class DeleteMatcher {
  private static final int[] NO_DELETES = {};

  /** Inherited sequence numbers come from the list, so they are part of what is indexed. */
  private record Listed(String manifestId, long sequenceNumber) {}

  private record IndexKey(List<Listed> manifests) {}

  private final ManifestIndex manifests;
  private final TableMetadata table;
  private final ManifestAccess access;
  private final List<Manifest> deleteManifests;
  private final EqualityPruning equalities;
  private final IndexedManifest[] opened;
  private final FileRow dataFile = new FileRow();
  private final FileRow deleteFile = new FileRow();
  private @Nullable DeleteIndex index;
  private int[] found = new int[8];
  private int count;

  /** Reads no delete manifest until there is a data file to match. */
  public DeleteMatcher(
      ManifestIndex manifests,
      TableMetadata table,
      ManifestAccess access,
      List<Manifest> deleteManifests) {
    this.manifests = manifests;
    this.table = table;
    this.access = access;
    this.deleteManifests = deleteManifests;
    this.opened = new IndexedManifest[deleteManifests.size()];
    this.equalities = new EqualityPruning(table);
  }

  public boolean hasDeletes() {
    return !deleteManifests.isEmpty();
  }

  /** The index that numbers the delete files. */
  public DeleteIndex index() {
    if (index == null) {
      IndexKey key =
          new IndexKey(
              deleteManifests.stream()
                  .map(manifest -> new Listed(manifest.id(), manifest.listed().sequenceNumber()))
                  .toList());
      index =
          manifests
              .heap()
              .get(
                  key,
                  DeleteIndex.class,
                  () -> new DeleteIndex(manifests, table, access, deleteManifests));
    }
    return index;
  }

  /** For each of a manifest's entries, the numbers of its delete files. */
  public int[][] match(Manifest manifest, int[] entries) {
    int[][] attached = new int[entries.length][];
    if (deleteManifests.isEmpty()) {
      Arrays.fill(attached, NO_DELETES);
      return attached;
    }
    DeleteIndex deletes = index();
    IndexedManifest data = manifests.open(manifest, access).keepingPages();
    PartitionSpec spec = table.spec(manifest.listed().specId());
    Map<Integer, List<Integer>> byTuple = new HashMap<>();
    for (int i = 0; i < entries.length; i++) {
      int entry = entries[i];
      count = 0;
      long sequenceNumber = data.entries().sequenceNumber(entry, manifest.listed());
      boolean hasVector =
          deletes.hasTargets() && addTargeted(deletes, data.file(entry, dataFile), sequenceNumber);
      if (deletes.hasScopes()) {
        List<Integer> inPartition =
            byTuple.computeIfAbsent(
                data.entries().partition(entry),
                tuple -> deletes.inScope(data.partitions(spec).identity(spec, tuple)));
        addScoped(deletes, inPartition, data, entry, hasVector);
        addScoped(deletes, deletes.inScope(List.of()), data, entry, hasVector);
      }
      // Neighbours often have the same thousands of equality deletes, and then share one array.
      int[] before = i == 0 || count == 0 ? NO_DELETES : attached[i - 1];
      attached[i] =
          Arrays.equals(before, 0, before.length, found, 0, count)
              ? before
              : Arrays.copyOf(found, count);
    }
    return attached;
  }

  /**
   * Adds the files that name the data file, and tells whether one is a vector: that replaces all.
   */
  private boolean addTargeted(DeleteIndex deletes, FileRow data, long sequenceNumber) {
    int hash = data.pathHash();
    int vector = DeleteIndex.NONE;
    for (int delete = deletes.nextWithTargetHash(DeleteIndex.NONE, hash);
        delete != DeleteIndex.NONE;
        delete = deletes.nextWithTargetHash(delete, hash)) {
      if (!manifestOf(delete).file(deletes.entry(delete), deleteFile).targets(data)) {
        continue;
      }
      boolean applies = deletes.sequenceNumber(delete) >= sequenceNumber;
      if (deletes.isVector(delete) && (vector != DeleteIndex.NONE || !applies)) {
        throw new UnreadableMetadataException(
            deletes.manifest(delete).path(),
            applies
                ? "it has a second deletion vector for " + data.path()
                : "its deletion vector is older than " + data.path(),
            null);
      }
      vector = deletes.isVector(delete) ? delete : vector;
      if (applies) {
        add(delete);
      }
    }
    if (vector != DeleteIndex.NONE) {
      count = 0;
      add(vector);
    }
    return vector != DeleteIndex.NONE;
  }

  private void addScoped(
      DeleteIndex deletes,
      List<Integer> newestFirst,
      IndexedManifest data,
      int entry,
      boolean hasVector) {
    long sequenceNumber = data.entries().sequenceNumber(entry, data.listed());
    for (int i = 0;
        i < newestFirst.size() && deletes.sequenceNumber(newestFirst.get(i)) >= sequenceNumber;
        i++) {
      int delete = newestFirst.get(i);
      boolean applies =
          deletes.isEquality(delete)
              ? deletes.sequenceNumber(delete) > sequenceNumber
                  && equalities.mayDelete(
                      manifestOf(delete),
                      deletes.entry(delete),
                      deletes.equalityIds(delete),
                      data,
                      entry)
              : !hasVector;
      if (applies) {
        add(delete);
      }
    }
  }

  private void add(int delete) {
    if (count == found.length) {
      found = Arrays.copyOf(found, count * 2);
    }
    found[count++] = delete;
  }

  private IndexedManifest manifestOf(int delete) {
    int place = index().manifestPlace(delete);
    if (opened[place] == null) {
      opened[place] = manifests.open(index().manifest(delete), access);
    }
    return opened[place];
  }
}
