package dev.lakeplan.paimon;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.manifestsort.spi.Entries;
import dev.lakeplan.manifestsort.spi.Manifest;
import dev.lakeplan.manifestsort.spi.ManifestSnapshot;
import dev.lakeplan.manifestsort.spi.Rewrite;
import dev.lakeplan.manifestsort.spi.RewriteConflictException;
import dev.lakeplan.manifestsort.spi.TableLayout;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestEntrySerializer;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** The data manifests of a Paimon table's last snapshot. */
final class PaimonManifests implements ManifestSnapshot {
  private static final int HEAP_PER_ENTRY = 1200;
  private static final int HEAP_PER_STORED_BYTE = 8;

  private final PaimonTable source;
  private final FileStoreTable table;
  private final @Nullable Snapshot snapshot;
  private final ManifestFile files;
  private final PaimonLayout layout;
  private final Manifest.Group group;
  private final Map<String, ManifestFileMeta> listed = new LinkedHashMap<>();
  private final List<Manifest> manifests;
  private @Nullable Set<FileEntry.Identifier> removed;

  PaimonManifests(PaimonTable source) {
    this.source = source;
    this.table = source.latest();
    this.snapshot = table.snapshotManager().latestSnapshot();
    this.files = table.store().manifestFileFactory().create();
    this.layout = new PaimonLayout(table);
    this.group =
        new Manifest.Group("data manifests", true, layout.fields(), Optional.empty(), true);
    if (snapshot != null) {
      requireWhole(snapshot.baseManifestList(), snapshot.baseManifestListSize());
      requireWhole(snapshot.deltaManifestList(), snapshot.deltaManifestListSize());
      table
          .store()
          .manifestListFactory()
          .create()
          .readDataManifests(snapshot)
          .forEach(file -> listed.put(file.fileName(), file));
    }
    this.manifests = listed.values().stream().map(this::describe).toList();
  }

  /** Avro reads a file that was cut short as one with fewer records. */
  static boolean isWhole(FileStoreTable table, String list, @Nullable Long size)
      throws IOException {
    return size == null
        || table.fileIO().getFileSize(table.store().pathFactory().toManifestListPath(list)) == size;
  }

  private void requireWhole(String list, @Nullable Long size) {
    try {
      if (!isWhole(table, list, size)) {
        throw damaged(list);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  List<ManifestEntry> read(ManifestFileMeta file) {
    List<ManifestEntry> entries =
        unlessExpired(
            () -> {
              try {
                return files.read(file.fileName(), file.fileSize());
              } catch (RuntimeException e) {
                throw unreadable(file, e);
              }
            });
    if (entries.size() != file.numAddedFiles() + file.numDeletedFiles()) {
      throw damaged(file.fileName());
    }
    return entries;
  }

  IllegalStateException unreadable(ManifestFileMeta file, Exception cause) {
    return new IllegalStateException(
        "Cannot read manifest/%s of %s: %s"
            .formatted(file.fileName(), tableName(), cause.getMessage()),
        cause);
  }

  private IllegalStateException damaged(String file) {
    return new IllegalStateException(
        "manifest/%s of %s is damaged: its size is not the recorded one"
            .formatted(file, tableName()));
  }

  /** Reads files that expiry may have deleted, which is a reason to start again. */
  <T> T unlessExpired(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (RuntimeException e) {
      if (snapshot != null
          && ExceptionUtils.findThrowable(e, FileNotFoundException.class).isPresent()
          && !table.snapshotManager().snapshotExists(snapshot.id())) {
        throw new RewriteConflictException("Snapshot " + snapshot.id() + " expired meanwhile", e);
      }
      throw e;
    }
  }

  Manifest describe(ManifestFileMeta file) {
    long entries = file.numAddedFiles() + file.numDeletedFiles();
    return new Manifest(
        file.fileName(),
        file.fileSize(),
        entries * HEAP_PER_ENTRY + file.fileSize() * HEAP_PER_STORED_BYTE,
        group,
        entries > 0 && (file.minBucket() == null || file.maxBucket() == null),
        file.numDeletedFiles() > 0,
        layout.rangesOf(file));
  }

  ManifestFileMeta listed(Manifest manifest) {
    return requireNonNull(listed.get(manifest.path()));
  }

  @Override
  public String tableName() {
    return source.name();
  }

  @Override
  public Map<String, String> options() {
    Map<String, String> options = new HashMap<>(table.options());
    options.remove(CoreOptions.MANIFEST_SORT_PARTITION_FIELD.key());
    options.putIfAbsent(
        "manifest-sort.full-threshold-size",
        Long.toString(table.coreOptions().manifestFullCompactionThresholdSize().getBytes()));
    return options;
  }

  @Override
  public long targetManifestBytes() {
    return table.coreOptions().manifestTargetSize().getBytes();
  }

  @Override
  public long targetFileBytes() {
    return table.coreOptions().targetFileSize(!table.primaryKeys().isEmpty());
  }

  @Override
  public TableLayout layout() {
    return layout;
  }

  @Override
  public List<Manifest> manifests() {
    return manifests;
  }

  @Override
  public Function<Manifest, Entries> newReader() {
    return manifest ->
        new PaimonEntries(
            read(listed(manifest)), layout, this::removed, new ManifestEntrySerializer());
  }

  private synchronized Set<FileEntry.Identifier> removed() {
    if (removed == null) {
      removed = FileEntry.readDeletedEntries(files, List.copyOf(listed.values()), null);
    }
    return removed;
  }

  @Override
  public Rewrite newRewrite() {
    return unlessExpired(
        () -> new PaimonRewrite(source.forCommit(), requireNonNull(snapshot), this));
  }
}
