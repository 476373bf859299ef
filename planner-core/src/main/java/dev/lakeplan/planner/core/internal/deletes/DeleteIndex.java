package dev.lakeplan.planner.core.internal.deletes;

import dev.lakeplan.planner.UnreadableMetadataException;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.index.Entries;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestAccess;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.internal.Weighed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;

/**
 * The live delete files of some manifests, numbered from 0, by what they can apply to: one data
 * file, one partition, or the whole table. No filter shapes it, so all scans share it.
 */
public final class DeleteIndex implements Weighed {
  static final int NONE = -1;

  private static final byte POSITIONS = 0;
  private static final byte VECTOR = 1;
  private static final byte EQUALITIES = 2;

  /** The delete files of one manifest, read on any thread. A file with a target has no scope. */
  private static final class Part {
    final int[] entries;
    final long[] sequenceNumbers;
    final byte[] kinds;
    final int[] targetHashes;
    final Map<Integer, List<Integer>> equalityIds = new HashMap<>();
    final Map<Integer, List<Object>> scopes = new LinkedHashMap<>();

    Part(IndexedManifest manifest, PartitionSpec spec) {
      Entries all = manifest.entries();
      entries = Bits.rows(all.live());
      sequenceNumbers = new long[entries.length];
      kinds = new byte[entries.length];
      targetHashes = new int[entries.length];
      FileRow row = new FileRow();
      for (int i = 0; i < entries.length; i++) {
        manifest.file(entries[i], row);
        sequenceNumbers[i] = all.sequenceNumber(entries[i], manifest.listed());
        kinds[i] =
            row.content() == FileContent.EQUALITY_DELETES
                ? EQUALITIES
                : row.format() == FileFormat.PUFFIN ? VECTOR : POSITIONS;
        if (row.target().isPresent()) {
          targetHashes[i] = row.targetHash();
        } else if (kinds[i] == VECTOR) {
          throw new UnreadableMetadataException(
              manifest.listed().path(),
              "the deletion vector in " + row.path() + " names no data file",
              null);
        } else {
          boolean global = kinds[i] == EQUALITIES && spec.isUnpartitioned();
          scopes.put(
              i,
              global
                  ? List.of()
                  : manifest.partitions(spec).identity(spec, all.partition(entries[i])));
        }
        if (kinds[i] == EQUALITIES) {
          equalityIds.put(i, row.equalityIds().toList(Math::toIntExact));
        }
      }
    }
  }

  private final List<Manifest> manifests;
  private final int[] manifestOf;
  private final int[] entries;
  private final long[] sequenceNumbers;
  private final byte[] kinds;
  private final List<List<Integer>> equalityIds;

  /** Files without a target, by partition, newest first. The empty key is the whole table. */
  private final Map<List<Object>, List<Integer>> byScope = new HashMap<>();

  /** A chained hash table of the files with a target, by the hash of that path. */
  private final int[] firstInChain;

  private final int[] nextInChain;
  private final int[] targetHashes;
  private int scoped;

  DeleteIndex(
      ManifestIndex index, TableMetadata table, ManifestAccess access, List<Manifest> manifests) {
    List<Part> parts = new ArrayList<>();
    index
        .map(
            manifests,
            access,
            manifest -> new Part(manifest, table.spec(manifest.listed().specId())))
        .forEachRemaining(parts::add);
    int size = parts.stream().mapToInt(part -> part.entries.length).sum();
    this.manifests = List.copyOf(manifests);
    this.manifestOf = new int[size];
    this.entries = new int[size];
    this.sequenceNumbers = new long[size];
    this.kinds = new byte[size];
    this.equalityIds = new ArrayList<>(Collections.nCopies(size, List.of()));
    this.targetHashes = new int[size];
    this.nextInChain = new int[size];
    this.firstInChain = new int[Integer.highestOneBit(Math.max(1, size)) * 4];
    Arrays.fill(firstInChain, NONE);
    int first = 0;
    for (int manifest = 0; manifest < parts.size(); manifest++) {
      add(parts.get(manifest), manifest, first);
      first += parts.get(manifest).entries.length;
    }
    byScope
        .values()
        .forEach(files -> files.sort(Comparator.comparingLong(this::sequenceNumber).reversed()));
  }

  private void add(Part part, int manifest, int first) {
    for (int i = 0; i < part.entries.length; i++) {
      int delete = first + i;
      manifestOf[delete] = manifest;
      entries[delete] = part.entries[i];
      sequenceNumbers[delete] = part.sequenceNumbers[i];
      kinds[delete] = part.kinds[i];
      List<Object> scope = part.scopes.get(i);
      if (scope != null) {
        byScope.computeIfAbsent(scope, key -> new ArrayList<>()).add(delete);
        scoped++;
      } else {
        int slot = part.targetHashes[i] & (firstInChain.length - 1);
        targetHashes[delete] = part.targetHashes[i];
        nextInChain[delete] = firstInChain[slot];
        firstInChain[slot] = delete;
      }
    }
    Map<List<Integer>, List<Integer>> distinct = new HashMap<>();
    part.equalityIds.forEach(
        (i, ids) -> equalityIds.set(first + i, distinct.computeIfAbsent(ids, same -> ids)));
  }

  /** The manifest that lists a delete file. */
  public Manifest manifest(int delete) {
    return manifests.get(manifestOf[delete]);
  }

  int manifestPlace(int delete) {
    return manifestOf[delete];
  }

  /** A delete file's position in its manifest. */
  public int entry(int delete) {
    return entries[delete];
  }

  /** The columns by which an equality delete file matches rows. */
  public List<Integer> equalityIds(int delete) {
    return equalityIds.get(delete);
  }

  long sequenceNumber(int delete) {
    return sequenceNumbers[delete];
  }

  boolean isVector(int delete) {
    return kinds[delete] == VECTOR;
  }

  boolean isEquality(int delete) {
    return kinds[delete] == EQUALITIES;
  }

  boolean hasTargets() {
    return scoped < entries.length;
  }

  boolean hasScopes() {
    return scoped > 0;
  }

  /** The files without a target that apply in a partition, or everywhere; newest first. */
  List<Integer> inScope(List<Object> partition) {
    return byScope.getOrDefault(partition, List.of());
  }

  /** The file after the given one, or the first after {@link #NONE}, whose target has this hash. */
  int nextWithTargetHash(int after, int hash) {
    int delete =
        after == NONE ? firstInChain[hash & (firstInChain.length - 1)] : nextInChain[after];
    while (delete != NONE && targetHashes[delete] != hash) {
      delete = nextInChain[delete];
    }
    return delete;
  }

  @Override
  public long heapBytes() {
    return 256
        + manifests.size() * 600L
        + entries.length * 29L
        + firstInChain.length * 4L
        + scoped * 24L
        + byScope.size() * 400L;
  }
}
