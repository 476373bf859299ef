package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.FollowFailures.guarding;

import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FileChanges.ChangedFile;
import dev.lakeplan.lookahead.spi.FileChanges.DeleteChange;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.index.DeletionVectorMeta;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.table.source.snapshot.SnapshotReader;
import org.jspecify.annotations.Nullable;

/**
 * What an {@code OVERWRITE} snapshot did. Its delta names the files that came and went. Paimon
 * gives that kind also to a commit that only changes deletion vectors, which no delta shows, so the
 * vectors are compared with those of the snapshot before.
 */
record Overwrites(String name, FileStoreTable table, SnapshotHistory history, StreamedFiles files) {
  private record Place(BinaryRow partition, int bucket, String fileName) {}

  /**
   * Reads a small overwrite now. Comparing vectors takes those of the whole table, and so waits.
   */
  Supplier<FileChanges<FileSummary>> readAhead(Snapshot snapshot) {
    refuseLateChangelogs(snapshot);
    List<ManifestFileMeta> delta =
        history.readingOverwrite(snapshot, false, () -> files.deltaOf(snapshot));
    boolean hasVectors = files.optionsOf(snapshot).deletionVectorsEnabled();
    boolean withPrevious = hasVectors && snapshot.id() > Snapshot.FIRST_SNAPSHOT_ID;
    Supplier<FileChanges<FileSummary>> read =
        () ->
            history.readingOverwrite(
                snapshot,
                withPrevious,
                () ->
                    compare(
                        snapshot,
                        delta,
                        withPrevious ? vectorsOf(history.snapshot(snapshot.id() - 1)) : Map.of(),
                        hasVectors ? vectorsOf(snapshot) : Map.of()));
    long entries =
        delta.stream().mapToLong(each -> each.numAddedFiles() + each.numDeletedFiles()).sum();
    if (hasVectors || entries > PaimonLog.MAX_FETCHED_FILES) {
      return read;
    }
    FileChanges<FileSummary> changes = read.get();
    return () -> changes;
  }

  /**
   * With these producers a reader hears of a row only at a later compaction. So the removed files
   * are not the rows that it has, and the added ones may come again. Paimon's own reader refuses
   * too.
   */
  private void refuseLateChangelogs(Snapshot snapshot) {
    ChangelogProducer producer = files.optionsOf(snapshot).changelogProducer();
    if (files.readsChangelog(snapshot)
        && (producer == ChangelogProducer.LOOKUP
            || producer == ChangelogProducer.FULL_COMPACTION)) {
      throw new FollowException(
          FollowException.Reason.CHANGED_ROWS,
          "Snapshot %d of %s is an overwrite, which cannot be emitted with the changelog producer %s. To go past it, start anew from latest-full"
              .formatted(snapshot.id(), name, producer),
          null);
    }
  }

  private FileChanges<FileSummary> compare(
      Snapshot snapshot,
      List<ManifestFileMeta> delta,
      Map<Place, DeletionFile> before,
      Map<Place, DeletionFile> after) {
    Set<Place> differing = new HashSet<>(before.keySet());
    differing.addAll(after.keySet());
    differing.removeIf(place -> Objects.equals(before.get(place), after.get(place)));
    List<FileSummary> added = new ArrayList<>();
    List<FileSummary> removed = new ArrayList<>();
    for (ManifestFileMeta manifest : delta) {
      for (ManifestEntry entry : files.entriesOfDelta(manifest)) {
        Place place = new Place(entry.partition(), entry.bucket(), entry.fileName());
        boolean isNew = entry.kind() == FileKind.ADD;
        (isNew ? added : removed).add(describe(place, entry.file(), isNew ? after : before));
        differing.remove(place);
      }
    }
    List<ChangedFile<FileSummary>> changed = new ArrayList<>();
    find(differing, snapshot)
        .forEach(
            (place, file) ->
                changed.add(
                    new ChangedFile<>(
                        describe(place, file, before), describe(place, file, after))));
    return withDeletes(added, removed, changed);
  }

  private FileSummary describe(Place place, DataFileMeta file, Map<Place, DeletionFile> vectors) {
    return files.describe(place.partition, place.bucket, file, vectors.get(place));
  }

  private Map<Place, DeletionFile> vectorsOf(Snapshot snapshot) {
    IndexFileHandler indexes = table.store().newIndexFileHandler();
    Map<Place, DeletionFile> vectors = new HashMap<>();
    for (IndexManifestEntry entry :
        guarding(
            "The index manifest of snapshot " + snapshot.id(),
            () -> indexes.scan(snapshot, DeletionVectorsIndexFile.DELETION_VECTORS_INDEX))) {
      String path = indexes.filePath(entry).toString();
      for (DeletionVectorMeta range : entry.indexFile().dvRanges().values()) {
        vectors.put(
            new Place(entry.partition(), entry.bucket(), range.dataFileName()),
            new DeletionFile(path, range.offset(), range.length(), range.cardinality()));
      }
    }
    return vectors;
  }

  /** Those of some files that the snapshot has, and that may match the filter. */
  private Map<Place, DataFileMeta> find(Set<Place> places, Snapshot snapshot) {
    Map<Place, DataFileMeta> found = new LinkedHashMap<>();
    SnapshotReader reader = files.reader(ScanMode.ALL).withSnapshot(snapshot);
    // A list of partitions takes the place of the filter's test of them.
    PartitionPredicate wanted = reader.manifestsReader().partitionFilter();
    List<BinaryRow> partitions =
        places.stream()
            .map(Place::partition)
            .distinct()
            .filter(each -> wanted == null || wanted.test(each))
            .toList();
    if (partitions.isEmpty()) {
      return found;
    }
    reader.withPartitionFilter(partitions);
    for (DataSplit split :
        guarding("A manifest of snapshot " + snapshot.id(), () -> reader.read().dataSplits())) {
      split
          .dataFiles()
          .forEach(
              file ->
                  found.put(new Place(split.partition(), split.bucket(), file.fileName()), file));
    }
    found.keySet().retainAll(places);
    return found;
  }

  /** A file has at most one deletion vector, and a vector is for one file. */
  private static FileChanges<FileSummary> withDeletes(
      List<FileSummary> added, List<FileSummary> removed, List<ChangedFile<FileSummary>> changed) {
    List<DeleteChange> begun = new ArrayList<>();
    List<DeleteChange> ended = new ArrayList<>();
    added.forEach(file -> vectorOf(file, null).ifPresent(begun::add));
    for (ChangedFile<FileSummary> file : changed) {
      Optional<DeleteChange> old = vectorOf(file.before(), null);
      old.ifPresent(ended::add);
      vectorOf(file.after(), old.map(DeleteChange::file).orElse(null)).ifPresent(begun::add);
    }
    return new FileChanges<>(added, removed, changed, begun, ended);
  }

  private static Optional<DeleteChange> vectorOf(
      FileSummary file, FileSummary.@Nullable Deletes replaces) {
    return file.deleteFiles().stream()
        .findAny()
        .map(vector -> new DeleteChange(vector, List.of(file.filePath()), replaces));
  }
}
