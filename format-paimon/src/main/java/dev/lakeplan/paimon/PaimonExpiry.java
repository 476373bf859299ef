package dev.lakeplan.paimon;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.cleanup.Deleted;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.cleanup.SnapshotCount;
import dev.lakeplan.cleanup.internal.Deleter;
import dev.lakeplan.cleanup.internal.FileList;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.TableAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.consumer.ConsumerManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/**
 * Runs Paimon's expiry, but holds back its deletions. It goes by what each snapshot says that it
 * removed, and does not look at other branches. It also deletes data before the snapshots, so a
 * kill would leave snapshots that lack files.
 */
final class PaimonExpiry {
  private static final Pattern HISTORY_FILE =
      Pattern.compile(".*/(snapshot/snapshot|changelog/changelog)-(\\d+)");

  /**
   * Notes deletions. Only snapshots and changelogs go at once, and in a rehearsal nothing changes.
   */
  private static final class DeferringFileIO extends BridgedFileIO {
    private static final long serialVersionUID = 1L;

    final transient Set<Location> deferred = ConcurrentHashMap.newKeySet();
    final transient Map<Location, Long> history = new ConcurrentHashMap<>();
    private final boolean rehearses;

    DeferringFileIO(TableAddress address, boolean rehearses) {
      super(address.storage(), address.isOnObjectStore());
      this.rehearses = rehearses;
    }

    /** A folder is no file, so its deletion is left out with those of missing files. */
    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
      Location file = locationOf(path);
      if (!HISTORY_FILE.matcher(file.path()).matches()) {
        deferred.add(file);
        return true;
      }
      history.put(file, getFileSize(path));
      return rehearses || super.delete(path, false);
    }

    @Override
    public void overwriteFileUtf8(Path path, String content) throws IOException {
      if (!rehearses) {
        super.overwriteFileUtf8(path, content);
      }
    }

    @Override
    public void writeFile(Path path, String content, boolean overwrite) throws IOException {
      if (!rehearses) {
        super.writeFile(path, content, overwrite);
      }
    }

    @Override
    public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
      if (rehearses) {
        throw new IOException("A dry run must not write " + path);
      }
      return super.newOutputStream(path, overwrite);
    }

    /** With the snapshots, since Paimon proposes them even where it cannot read the others. */
    Set<Location> proposed() {
      return Stream.concat(deferred.stream(), history.keySet().stream())
          .collect(Collectors.toSet());
    }

    Set<Long> expiredIds() {
      return history.keySet().stream()
          .filter(file -> file.parent().name().equals("snapshot"))
          .map(file -> Long.valueOf(file.name().substring("snapshot-".length())))
          .collect(Collectors.toSet());
    }
  }

  private final PaimonCleanup source;
  private final PaimonTable table;
  private final ExpireRequest request;
  private final SnapshotManager snapshots;
  private final ConsumerManager consumers;
  private final ExpireConfig saved;
  private final List<String> warnings = new ArrayList<>();

  PaimonExpiry(PaimonCleanup source, ExpireRequest request) {
    this.source = source;
    this.table = source.table();
    this.request = request;
    FileStoreTable latest = table.latest();
    this.snapshots = latest.snapshotManager();
    this.consumers = latest.consumerManager();
    this.saved = latest.coreOptions().expireConfig();
  }

  private Duration age() {
    return request.olderThan().orElse(saved.getSnapshotTimeRetain());
  }

  /** Paimon cannot count without reading manifests, but reads none if nothing expires. */
  SnapshotCount count() {
    return new SnapshotCount(total(), expire(true).expiredIds().size(), age());
  }

  private long total() {
    Long earliest = snapshots.earliestSnapshotId();
    Long latest = snapshots.latestSnapshotId();
    return earliest == null || latest == null ? 0 : latest - earliest + 1;
  }

  ExpireReport run(Workspace workspace, Progress progress) {
    source.checkAllowsDeletion();
    DeferringFileIO files = expire(true);
    Set<Long> proposed = files.expiredIds();
    Set<String> reached = ReachedFiles.among(files.proposed(), table, id -> !proposed.contains(id));
    if (!request.dryRun() && !files.history.isEmpty()) {
      warnings.clear();
      files = expire(false);
      reached = ReachedFiles.among(files.deferred, table, id -> true);
    }
    long expired = files.expiredIds().size();
    Deleted history =
        new Deleted(
            files.history.size(), files.history.values().stream().mapToLong(size -> size).sum());
    Set<String> spared = reached;
    if (files.deferred.removeIf(file -> !table.address().location().contains(file))) {
      warnings.add(
          "Files outside the table's folder are never deleted, so those at external paths stay");
    }
    Map<Boolean, List<Location>> byKind =
        files.deferred.stream()
            .filter(file -> !spared.contains(file.name()))
            .collect(Collectors.partitioningBy(file -> file.parent().name().startsWith("bucket-")));
    return new ExpireReport(
        table.name(),
        request.dryRun(),
        expired,
        total() - (request.dryRun() ? expired : 0),
        delete(requireNonNull(byKind.get(true)), workspace, progress),
        delete(requireNonNull(byKind.get(false)), workspace, progress).plus(history),
        List.copyOf(warnings));
  }

  private DeferringFileIO expire(boolean rehearses) {
    DeferringFileIO files = new DeferringFileIO(table.address(), rehearses);
    FileStoreTable deferring = table.latestThrough(files);
    ExpireConfig config = config();
    try {
      deferring.newExpireSnapshots().config(config).expire();
      if (config.isChangelogDecoupled()) {
        deferring.newExpireChangelog().config(config).expire();
      }
    } catch (RuntimeException e) {
      throw ReachedFiles.unreadable(table, e);
    }
    return files;
  }

  /** The table's options, without its limit for one run, and up to the first held snapshot. */
  private ExpireConfig config() {
    int least = request.retainLast().orElse(saved.getSnapshotRetainMin());
    long earliest = Objects.requireNonNullElse(snapshots.earliestSnapshotId(), 0L);
    Optional<Long> held = source.holds().read(!request.dryRun()).stream().min(Long::compare);
    held.ifPresent(id -> warnings.add("The snapshots from " + id + " on stay for a running job"));
    ExpireConfig.Builder config =
        ExpireConfig.builder()
            .snapshotRetainMin(least)
            .snapshotRetainMax(Math.max(least, saved.getSnapshotRetainMax()))
            .snapshotTimeRetain(age())
            .snapshotMaxDeletes(
                Stream.concat(held.stream(), beforeUnreadOverwrite().stream())
                    .mapToInt(id -> Math.toIntExact(Math.max(0, id - earliest)))
                    .min()
                    .orElse(Integer.MAX_VALUE))
            .consumerChangelogOnly(saved.isConsumerChangelogOnly());
    if (saved.isChangelogDecoupled()) {
      config
          .changelogRetainMin(saved.getChangelogRetainMin())
          .changelogRetainMax(saved.getChangelogRetainMax())
          .changelogTimeRetain(saved.getChangelogTimeRetain());
    }
    return config.build();
  }

  private Deleted delete(List<Location> files, Workspace workspace, Progress progress) {
    FileIO storage = table.address().storage();
    try (FileList found = new FileList(workspace)) {
      Workers.forEach(
          files,
          Cores.orAtMost(16),
          () ->
              file -> {
                try {
                  storage.stat(file).ifPresent(status -> found.add(file.toString(), status.size()));
                } catch (IOException e) {
                  throw new UncheckedIOException(e.getMessage(), e);
                }
              });
      return new Deleter(storage, request.dryRun(), progress)
          .delete(found, index -> true, Location::of);
    }
  }

  /** Paimon spares a consumer's next snapshot, but not the files that this one has removed. */
  private Optional<Long> beforeUnreadOverwrite() {
    return consumers.minNextSnapshot().stream()
        .filter(next -> !saved.isConsumerChangelogOnly() && snapshots.snapshotExists(next))
        .filter(next -> snapshots.snapshot(next).commitKind() == Snapshot.CommitKind.OVERWRITE)
        .mapToObj(next -> next - 1)
        .findAny();
  }
}
