package dev.lakeplan.manifestsort.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.iceberg.internal.ByteSink;
import dev.lakeplan.iceberg.internal.ManifestDecoder;
import dev.lakeplan.iceberg.internal.ManifestListDecoder;
import dev.lakeplan.iceberg.internal.MetadataBytes;
import dev.lakeplan.manifestsort.spi.Entries;
import dev.lakeplan.manifestsort.spi.Manifest;
import dev.lakeplan.manifestsort.spi.ManifestSnapshot;
import dev.lakeplan.manifestsort.spi.Rewrite;
import dev.lakeplan.manifestsort.spi.TableLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;

/** The manifests of a table's current snapshot. */
final class IcebergSnapshot implements ManifestSnapshot {
  private static final int NEWEST_VERSION = 3;

  final TableOperations operations;
  final TableMetadata metadata;

  /** The number of live entries in each manifest that was read, which old lists do not give. */
  final Map<String, Integer> liveEntries = new ConcurrentHashMap<>();

  private final String name;
  private final IcebergLayout layout;
  private final Map<String, ManifestFile> listed = new LinkedHashMap<>();
  private final Map<Manifest.Group, EntryFormat> formats = new HashMap<>();
  private final List<Manifest> manifests = new ArrayList<>();

  IcebergSnapshot(String name, TableOperations operations) {
    this.name = name;
    this.operations = operations;
    this.metadata = operations.refresh();
    readList().forEach(file -> listed.put(file.path(), file));
    layout =
        new IcebergLayout(
            metadata,
            listed.values().stream()
                .map(ManifestFile::partitionSpecId)
                .collect(Collectors.toSet()));
    Map<List<Object>, EntryFormat> known = new HashMap<>();
    for (ManifestFile file : listed.values()) {
      EntryFormat format =
          known.computeIfAbsent(
              List.of(file.partitionSpecId(), file.content()),
              key -> new EntryFormat(metadata, layout, file.partitionSpecId(), file.content()));
      formats.put(format.group, format);
      manifests.add(format.describe(file));
    }
  }

  private List<ManifestFile> readList() {
    Snapshot snapshot = metadata.currentSnapshot();
    if (metadata.formatVersion() > NEWEST_VERSION) {
      throw new UnsupportedOperationException(
          name
              + " has format version "
              + metadata.formatVersion()
              + ", and only 1 to 3 are supported");
    }
    if (metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)
        || (snapshot != null && snapshot.keyId() != null)) {
      throw new UnsupportedOperationException(name + " is encrypted, which is not supported");
    }
    if (snapshot == null) {
      return List.of();
    }
    if (snapshot.manifestListLocation() != null) {
      // Iceberg takes a truncated list for a shorter one, and a commit would make that loss last.
      MetadataBytes.decode(
          operations.io(),
          snapshot.manifestListLocation(),
          bytes ->
              ManifestListDecoder.decode(
                  bytes, snapshot.summary() == null ? Map.of() : snapshot.summary()));
    }
    List<ManifestFile> files = snapshot.allManifests(operations.io());
    if (files.stream().anyMatch(file -> file.keyMetadata() != null)) {
      throw new UnsupportedOperationException(
          name + " has encrypted manifests, which are not supported");
    }
    if (files.stream().distinct().count() < files.size()) {
      throw new UnsupportedOperationException(
          name + " lists a manifest twice, so that its rows are doubled. Mend that first");
    }
    return files;
  }

  ManifestFile listed(Manifest manifest) {
    return requireNonNull(listed.get(manifest.path()));
  }

  EntryFormat format(Manifest.Group group) {
    return requireNonNull(formats.get(group));
  }

  @Override
  public String tableName() {
    return name;
  }

  @Override
  public Map<String, String> options() {
    return metadata.properties();
  }

  @Override
  public long targetManifestBytes() {
    return Math.max(
        1,
        metadata.propertyAsLong(
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT));
  }

  @Override
  public long targetFileBytes() {
    return metadata.propertyAsLong(
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
  }

  @Override
  public TableLayout layout() {
    return layout;
  }

  @Override
  public List<Manifest> manifests() {
    return Collections.unmodifiableList(manifests);
  }

  @Override
  public Function<Manifest, Entries> newReader() {
    ManifestDecoder decoder = new ManifestDecoder();
    ByteSink buffer = new ByteSink();
    return manifest -> {
      Entries entries =
          MetadataBytes.decode(
              operations.io(),
              manifest.path(),
              bytes ->
                  new DecodedEntries(
                      decoder.decode(bytes), listed(manifest), format(manifest.group()), buffer));
      liveEntries.put(manifest.path(), entries.size());
      return entries;
    };
  }

  @Override
  public Rewrite newRewrite() {
    return new IcebergRewrite(this);
  }
}
