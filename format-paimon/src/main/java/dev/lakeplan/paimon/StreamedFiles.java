package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.FollowFailures.guarding;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.Snapshot;
import org.apache.paimon.Snapshot.CommitKind;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.operation.ManifestsReader;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.table.source.snapshot.SnapshotReader;
import org.apache.paimon.utils.FileStorePathFactory;
import org.jspecify.annotations.Nullable;

/**
 * Which files of a snapshot a stream delivers, by the rules of Paimon's stream scan. Manifests are
 * read on the caller's thread: Paimon's scan would queue them all in one pool of a thread per core.
 */
final class StreamedFiles {
  private final FileStoreTable table;
  private final SnapshotFolder folder;
  private final Optional<Predicate> filter;
  private final CoreOptions options;
  private final FileStorePathFactory paths;
  private final SnapshotReader deltas;
  private final SnapshotReader changelogs;
  private final Map<Long, CoreOptions> optionsBySchema = new ConcurrentHashMap<>();

  StreamedFiles(FileStoreTable table, SnapshotFolder folder, Optional<Predicate> filter) {
    this.table = table;
    this.folder = folder;
    this.filter = filter;
    this.options = table.coreOptions();
    this.paths = table.store().pathFactory();
    this.deltas = reader(ScanMode.DELTA);
    this.changelogs = reader(ScanMode.CHANGELOG);
    optionsBySchema.put(table.schema().id(), options);
  }

  SnapshotReader reader(ScanMode mode) {
    SnapshotReader reader = table.newSnapshotReader().withMode(mode);
    // Postponed rows reach the changelog when a compaction gives them a bucket.
    if (options.bucket() == BucketMode.POSTPONE_BUCKET
        && options.changelogProducer() != ChangelogProducer.NONE) {
      reader.onlyReadRealBuckets();
    }
    return filter.map(reader::withFilter).orElse(reader);
  }

  /** A commit from a time without a changelog producer has its rows in its delta alone. */
  boolean readsChangelog(Snapshot snapshot) {
    return options.changelogProducer() != ChangelogProducer.NONE
        && (snapshot.changelogManifestList() != null
            || optionsOf(snapshot).changelogProducer() != ChangelogProducer.NONE);
  }

  /** The table's options when a snapshot was committed. */
  CoreOptions optionsOf(Snapshot snapshot) {
    return optionsBySchema.computeIfAbsent(
        snapshot.schemaId(), id -> new CoreOptions(folder.schema(id).options()));
  }

  Commit.Effect effectOf(Snapshot snapshot) {
    if (readsChangelog(snapshot)
        ? snapshot.changelogManifestList() != null
        : snapshot.commitKind() == CommitKind.APPEND) {
      return Commit.Effect.APPEND;
    }
    return snapshot.commitKind() == CommitKind.OVERWRITE
        ? Commit.Effect.CHANGE
        : Commit.Effect.NONE;
  }

  /** The manifests with a scannable snapshot's new files, as far as the filter needs them. */
  List<ManifestFileMeta> manifestsOf(Snapshot snapshot) {
    return manifestsOf(snapshot, readsChangelog(snapshot));
  }

  /** The manifests with the files that a snapshot added to the table or removed from it. */
  List<ManifestFileMeta> deltaOf(Snapshot snapshot) {
    return manifestsOf(snapshot, false);
  }

  private List<ManifestFileMeta> manifestsOf(Snapshot snapshot, boolean changelog) {
    Location list =
        manifestFile(changelog ? snapshot.changelogManifestList() : snapshot.deltaManifestList());
    return guarding(
        list,
        () -> {
          ManifestsReader.Result read =
              (changelog ? changelogs : deltas)
                  .manifestsReader()
                  .read(snapshot, changelog ? ScanMode.CHANGELOG : ScanMode.DELTA);
          if (read.allManifests.isEmpty()) {
            requireSize(
                list,
                changelog
                    ? snapshot.changelogManifestListSize()
                    : snapshot.deltaManifestListSize());
          }
          return read.filteredManifests;
        });
  }

  List<FileSummary> addedBy(Snapshot snapshot, ManifestFileMeta manifest) {
    return read(readsChangelog(snapshot) ? changelogs : deltas, manifest).stream()
        .filter(entry -> entry.kind() == FileKind.ADD)
        .map(entry -> describe(entry.partition(), entry.bucket(), entry.file(), null))
        .toList();
  }

  List<ManifestEntry> entriesOfDelta(ManifestFileMeta manifest) {
    return read(deltas, manifest);
  }

  private List<ManifestEntry> read(SnapshotReader reader, ManifestFileMeta manifest) {
    Location file = manifestFile(manifest.fileName());
    return guarding(
        file,
        () -> {
          List<ManifestEntry> entries = reader.readManifest(manifest);
          if (entries.size() < manifest.numAddedFiles() + manifest.numDeletedFiles()) {
            requireSize(file, manifest.fileSize());
          }
          return entries;
        });
  }

  /** Avro takes a file that was cut short for one with fewer records. */
  private void requireSize(Location file, @Nullable Long expected) throws IOException {
    long size = folder.storage().stat(file).orElseThrow(() -> BridgedFileIO.notFound(file)).size();
    if (expected != null && size != expected) {
      throw new IOException("it has %d bytes, and not %d".formatted(size, expected));
    }
  }

  private Location manifestFile(String name) {
    return BridgedFileIO.locationOf(paths.toManifestFilePath(name));
  }

  /** All files, but for those whose rows a later changelog will bring. */
  List<FileSummary> stateOf(Snapshot snapshot) {
    SnapshotReader reader = reader(ScanMode.ALL).withSnapshot(snapshot);
    if (options.changelogProducer() == ChangelogProducer.LOOKUP) {
      reader.withLevelFilter(level -> level > 0);
    } else if (options.changelogProducer() == ChangelogProducer.FULL_COMPACTION) {
      reader.withLevelFilter(level -> level == options.numLevels() - 1);
    }
    List<FileSummary> files = new ArrayList<>();
    for (DataSplit split :
        guarding(
            "A manifest of " + folder.snapshotFile(snapshot.id()),
            () -> reader.read().dataSplits())) {
      for (int i = 0; i < split.dataFiles().size(); i++) {
        DeletionFile vector =
            split.deletionFiles().isPresent() ? split.deletionFiles().get().get(i) : null;
        files.add(describe(split.partition(), split.bucket(), split.dataFiles().get(i), vector));
      }
    }
    return files;
  }

  /** Paimon's rendering of a partition is not known to be safe for concurrent use. */
  synchronized FileSummary describe(
      BinaryRow partition, int bucket, DataFileMeta file, @Nullable DeletionFile vector) {
    Location inBucket = BridgedFileIO.locationOf(paths.bucketPath(partition, bucket));
    return new FileSummary(
        file.externalPath().orElseGet(() -> inBucket.resolve(file.fileName()).toString()),
        file.fileFormat(),
        file.rowCount(),
        file.fileSize(),
        partition.getFieldCount() == 0
            ? ""
            : paths.getPartitionString(partition).replaceFirst("/$", ""),
        vector == null
            ? List.of()
            : List.of(
                new FileSummary.Deletes(
                    Location.of(vector.path()).toString(),
                    "deletion-vector",
                    List.of(),
                    vector.offset(),
                    vector.length())));
  }
}
