package dev.lakeplan.paimon;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.manifestsort.spi.Entries;
import dev.lakeplan.manifestsort.spi.Manifest;
import dev.lakeplan.manifestsort.spi.ManifestSnapshot;
import dev.lakeplan.manifestsort.spi.Rewrite;
import dev.lakeplan.manifestsort.spi.TableLayout;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** The data manifests of a Paimon table's last snapshot. */
final class PaimonManifests implements ManifestSnapshot {
  private static final int HEAP_PER_ENTRY = 1200;
  private static final int HEAP_PER_STORED_BYTE = 8;

  private final PaimonTable source;
  private final FileStoreTable table;
  private final @Nullable Snapshot snapshot;
  private final PaimonLayout layout;
  private final Manifest.Group group;
  private final Map<String, ManifestFileMeta> listed = new LinkedHashMap<>();
  private final List<Manifest> manifests;
  private @Nullable Set<FileEntry.Identifier> removed;

  PaimonManifests(PaimonTable source) {
    this.source = source;
    this.table = source.latest();
    this.snapshot = table.snapshotManager().latestSnapshot();
    this.layout = new PaimonLayout(table);
    this.group =
        new Manifest.Group("data manifests", true, layout.fields(), Optional.empty(), true);
    if (snapshot != null) {
      table
          .store()
          .manifestListFactory()
          .create()
          .readDataManifests(snapshot)
          .forEach(file -> listed.put(file.fileName(), file));
    }
    this.manifests = listed.values().stream().map(this::describe).toList();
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
    ManifestFile files = table.store().manifestFileFactory().create();
    return manifest ->
        new PaimonEntries(files.read(manifest.path(), manifest.bytes()), layout, this::removed);
  }

  private synchronized Set<FileEntry.Identifier> removed() {
    if (removed == null) {
      removed =
          FileEntry.readDeletedEntries(
              table.store().manifestFileFactory().create(), List.copyOf(listed.values()), null);
    }
    return removed;
  }

  @Override
  public Rewrite newRewrite() {
    return new PaimonRewrite(source.forCommit(), requireNonNull(snapshot), this);
  }
}
