package dev.lakeplan.manifestsort.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.manifestsort.spi.Manifest;
import dev.lakeplan.manifestsort.spi.Rewrite;
import dev.lakeplan.manifestsort.spi.RewriteConflictException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.OutputFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** New manifests, committed through Iceberg's own operation, which rebases and retries. */
final class IcebergRewrite implements Rewrite {
  private static final Logger LOG = LoggerFactory.getLogger(IcebergRewrite.class);
  private static final String MARK = "lakeplan.rewrite-id";

  private final IcebergSnapshot base;
  private final TableOperations operations;
  private final String id = UUID.randomUUID().toString();
  private final List<ManifestFile> written = new ArrayList<>();

  /** What to delete on closing. It is emptied of whatever a commit may refer to. */
  private final List<String> unused = new ArrayList<>();

  IcebergRewrite(IcebergSnapshot base) {
    this.base = base;
    this.operations = base.operations;
  }

  @Override
  public void write(Manifest.Group group, long leastBytes, Iterator<ByteBuffer> entries) {
    try (ManifestOutput out =
        new ManifestOutput(
            base.format(group), leastBytes, base.targetManifestBytes(), this::newFile)) {
      written.addAll(out.write(entries));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write a manifest: " + e.getMessage(), e);
    }
  }

  private OutputFile newFile() {
    String location = operations.metadataFileLocation(id + "-m" + unused.size() + ".avro");
    unused.add(location);
    return operations.io().newOutputFile(location);
  }

  @Override
  public long commit(List<Manifest> replaced) {
    List<String> lostLists = new ArrayList<>();
    AsWritten table = new AsWritten(operations);
    RewriteManifests rewrite =
        table.newRewrite(base.tableName()).set(MARK, id).deleteWith(lostLists::add);
    rewrite.validateWith(ancestors -> stillMeanTheSame(replaced, ancestors.iterator()));
    replaced.forEach(manifest -> rewrite.deleteManifest(counted(manifest)));
    written.forEach(rewrite::addManifest);
    List<String> manifests = List.copyOf(unused);
    unused.clear();
    try {
      rewrite.commit();
    } catch (CommitFailedException | ValidationException | RewriteConflictException e) {
      // A catalog may report a commit as lost that got through.
      for (Snapshot snapshot : operations.refresh().snapshots()) {
        if (snapshot.summary() != null && id.equals(snapshot.summary().get(MARK))) {
          return snapshot.snapshotId();
        }
      }
      unused.addAll(manifests);
      unused.addAll(lostLists);
      throw e instanceof ValidationException
          ? e
          : new RewriteConflictException(String.valueOf(e.getMessage()), e);
    } catch (RuntimeException e) {
      if (!table.hasAttemptedCommit()) {
        unused.addAll(manifests);
      }
      throw e;
    }
    unused.addAll(lostLists);
    return table.lastSnapshotId();
  }

  /** Iceberg checks that as many entries come as go, and an old list may not have counted them. */
  private ManifestFile counted(Manifest manifest) {
    return new ListRow()
        .with(ManifestFile.PATH, manifest.path())
        .with(ManifestFile.ADDED_FILES_COUNT, 0)
        .with(
            ManifestFile.EXISTING_FILES_COUNT,
            requireNonNull(base.liveEntries.get(manifest.path())))
        .manifest();
  }

  /**
   * The first commit after an upgrade gives old manifests row ids, which the new ones would lack.
   */
  private boolean stillMeanTheSame(List<Manifest> replaced, Iterator<Snapshot> ancestors) {
    if (operations.current().formatVersion() != base.metadata.formatVersion()) {
      throw new RewriteConflictException("The table was upgraded to another format version", null);
    }
    Map<String, ManifestFile> live = new HashMap<>();
    if (ancestors.hasNext()) {
      ancestors.next().allManifests(operations.io()).forEach(file -> live.put(file.path(), file));
    }
    for (Manifest manifest : replaced) {
      ManifestFile now = live.get(manifest.path());
      ManifestFile then = base.listed(manifest);
      if (now == null
          || !Objects.equals(now.firstRowId(), then.firstRowId())
          || now.sequenceNumber() != then.sequenceNumber()
          || !Objects.equals(now.snapshotId(), then.snapshotId())) {
        throw new RewriteConflictException(
            "Another commit replaced or renumbered the manifest " + manifest.path(), null);
      }
    }
    return true;
  }

  @Override
  public void close() {
    for (String location : unused) {
      try {
        operations.io().deleteFile(location);
      } catch (RuntimeException e) {
        LOG.warn("An unused file is left behind: {}", e.getMessage());
      }
    }
    unused.clear();
  }
}
