package dev.lakeplan.compaction.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.iceberg.internal.manifest.EntryField;
import dev.lakeplan.iceberg.internal.manifest.LongVector;
import dev.lakeplan.iceberg.internal.manifest.ManifestColumns;
import dev.lakeplan.iceberg.internal.manifest.ManifestDecoder;
import dev.lakeplan.iceberg.internal.manifest.MetadataBytes;
import dev.lakeplan.iceberg.internal.manifest.UnsafeCommitException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ManifestFileUtil;
import org.apache.iceberg.util.Pair;

/**
 * Finds the manifests that hold the old files, and gives up the replacements whose old files are
 * not there exactly once. It reads each manifest only once, however often the commit is tried.
 */
final class DataManifests {
  private static final int PARALLEL_READS = 8;

  private final String table;
  private final FileIO io;
  private final Replacements replacements;

  /** By a manifest's path, the numbers of the old files that are live in it. */
  private final Map<String, int[]> found = new ConcurrentHashMap<>();

  private final Set<Replacement> addedAgain = ConcurrentHashMap.newKeySet();
  private Set<String> counted = Set.of();

  DataManifests(String table, FileIO io, Replacements replacements) {
    this.table = table;
    this.io = io;
    this.replacements = replacements;
  }

  /**
   * Takes in a snapshot's data manifests, and returns the paths of those that must be rewritten.
   *
   * @param unchanged whether it is the snapshot that the compaction read
   */
  Set<String> update(List<ManifestFile> manifests, TableMetadata base, boolean unchanged) {
    List<ManifestFile> unknown =
        manifests.stream().filter(manifest -> !found.containsKey(manifest.path())).toList();
    List<Pair<Integer, StructLike>> partitions =
        replacements.standing().stream()
            .map(each -> Pair.of(each.sample.specId(), each.sample.partition()))
            .toList();
    List<ManifestFile> toRead = new ArrayList<>();
    for (ManifestFile manifest : unknown) {
      if ((manifest.hasAddedFiles() || manifest.hasExistingFiles())
          && (base.spec(manifest.partitionSpecId()).isUnpartitioned()
              || ManifestFileUtil.canContainAny(manifest, partitions, base.specsById()))) {
        toRead.add(manifest);
      } else {
        found.put(manifest.path(), new int[0]);
      }
    }
    Workers.forEach(
        toRead,
        Math.min(PARALLEL_READS, Cores.available()),
        () -> {
          ManifestDecoder decoder = new ManifestDecoder();
          return manifest -> found.put(manifest.path(), sourcesIn(manifest, base, decoder));
        });
    addedAgain.forEach(
        each -> replacements.giveUp(each, "Another commit added one of its files a second time"));
    Set<String> holding =
        manifests.stream()
            .map(ManifestFile::path)
            .filter(path -> requireNonNull(found.get(path)).length > 0)
            .collect(Collectors.toSet());
    if (counted.isEmpty() || !holding.equals(counted)) {
      count(holding, unchanged);
      counted = holding;
    }
    return holding.stream()
        .filter(
            path ->
                IntStream.of(requireNonNull(found.get(path)))
                    .anyMatch(number -> replacements.source(number).owner().stands()))
        .collect(Collectors.toSet());
  }

  private int[] sourcesIn(ManifestFile manifest, TableMetadata base, ManifestDecoder decoder) {
    ManifestColumns entries =
        MetadataBytes.decode(
            io,
            manifest.path(),
            bytes -> decoder.decode(bytes, base.spec(manifest.partitionSpecId())));
    LongVector sequences = entries.numbers(EntryField.SEQUENCE_NUMBER);
    IntStream.Builder numbers = IntStream.builder();
    for (int entry : entries.liveRows()) {
      int number =
          replacements.numberOf(
              PathHash.of(requireNonNull(entries.bytes(EntryField.PATH).copy(entry))));
      if (number >= 0) {
        numbers.add(number);
        if ((sequences.has(entry) ? sequences.get(entry) : manifest.sequenceNumber())
            > replacements.pinned.sequenceNumber()) {
          addedAgain.add(replacements.source(number).owner());
        }
      }
    }
    return numbers.build().toArray();
  }

  private void count(Set<String> manifests, boolean unchanged) {
    BitSet seen = new BitSet();
    for (String path : manifests) {
      for (int number : requireNonNull(found.get(path))) {
        if (seen.get(number)) {
          replacements.giveUp(
              replacements.source(number).owner(),
              "Another commit added one of its files a second time");
        }
        seen.set(number);
      }
    }
    for (int number = seen.nextClearBit(0);
        number < replacements.sourceCount();
        number = seen.nextClearBit(number + 1)) {
      Replacement owner = replacements.source(number).owner();
      if (unchanged && owner.stands()) {
        throw UnsafeCommitException.repairable(
            table,
            "In its manifest list, the partition ranges leave out files such as "
                + owner.sample.location());
      }
      replacements.giveUp(owner, "Another commit replaced or removed one of its files");
    }
  }
}
