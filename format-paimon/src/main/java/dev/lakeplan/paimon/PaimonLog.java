package dev.lakeplan.paimon;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.lookahead.spi.HistoryChangedException;
import dev.lakeplan.lookahead.spi.SharedPosition;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.BranchManager;
import org.jspecify.annotations.Nullable;

/**
 * A branch as a log. Its ids are the snapshots' numbers at first. A rollback gives those numbers to
 * other commits, so each later opening adds an offset, and an id never means two snapshots.
 */
final class PaimonLog implements FollowedTable<FileSummary> {
  private static final long IDS_PER_OPENING = 1L << 36;

  /** A snapshot with more files than this has its manifests read as its plan is iterated. */
  static final int MAX_FETCHED_FILES = 1_000;

  private static final List<String> REFUSED_OPTIONS =
      List.of("data-evolution.enabled", "chain-table.enabled");

  private record Opening(
      long offset,
      SnapshotFolder folder,
      SnapshotHistory history,
      StreamedFiles files,
      Overwrites overwrites) {
    long numberOf(long id) {
      if (id < offset) {
        throw new HistoryChangedException();
      }
      return id - offset;
    }

    Snapshot snapshot(long id) {
      return history.snapshot(numberOf(id));
    }
  }

  private final PaimonTable table;
  private final String branch;
  private final Filter filter;
  private volatile @Nullable Opening opening;

  PaimonLog(PaimonTable table, String branch, Filter filter) {
    if (branch.isBlank() || branch.contains("/")) {
      throw new InvalidScanException("Not the name of a branch: '" + branch + "'");
    }
    this.table = table;
    this.branch = branch;
    this.filter = filter;
  }

  @Override
  public Extent open() {
    Opening before = opening;
    boolean isMain = BranchManager.isMainBranch(branch);
    String name = isMain ? table.name() : table.name() + " (branch " + branch + ")";
    Location root =
        isMain
            ? table.address().location()
            : table.address().location().resolve("branch/branch-" + branch);
    if (new SnapshotFolder(table.address().storage(), root, false).created().isEmpty()) {
      throw before == null
          ? new InvalidScanException(name + " does not exist")
          : SnapshotHistory.dropped(name);
    }
    FileStoreTable paimon =
        FollowFailures.opening(() -> table.latest().switchToBranch(branch).copyWithLatestSchema());
    refuseUnsupported(paimon.coreOptions());
    SnapshotFolder folder =
        new SnapshotFolder(
            table.address().storage(), root, paimon.coreOptions().changelogLifecycleDecoupled());
    StreamedFiles files =
        new StreamedFiles(paimon, folder, PaimonFilters.toPredicate(filter, paimon, true));
    SnapshotHistory history = new SnapshotHistory(folder, name, branch);
    long offset = before == null ? 0 : before.offset() + IDS_PER_OPENING;
    opening =
        new Opening(offset, folder, history, files, new Overwrites(name, paimon, history, files));
    return new Extent(
        name,
        history.identity(),
        offset + history.opened().earliest(),
        offset + history.opened().end());
  }

  private void refuseUnsupported(CoreOptions options) {
    for (String option : REFUSED_OPTIONS) {
      if (Boolean.parseBoolean(options.toMap().get(option))) {
        throw new UnsupportedOperationException(
            "%s cannot be followed: with %s, a commit's files are not its new rows"
                .formatted(table.name(), option));
      }
    }
  }

  private Opening current() {
    return requireNonNull(opening, "The table was not opened");
  }

  @Override
  public Set<Long> existsBatch(Collection<Long> ids) {
    Opening now = current();
    return now.history().existing(ids.stream().map(now::numberOf).toList()).stream()
        .map(number -> now.offset() + number)
        .collect(Collectors.toSet());
  }

  @Override
  public Fetched<FileSummary> fetch(long id) {
    Opening now = current();
    Commit commit = commit(now, id);
    return new Fetched<>(
        commit, commit.effect() == Commit.Effect.APPEND ? added(now, now.snapshot(id)) : List.of());
  }

  private static Commit commit(Opening now, long id) {
    Snapshot snapshot = now.snapshot(id);
    return new Commit(
        id,
        snapshot.id(),
        Instant.ofEpochMilli(snapshot.timeMillis()),
        now.files().effectOf(snapshot),
        snapshot.commitKind().name().toLowerCase(Locale.ROOT));
  }

  private static Iterable<FileSummary> added(Opening now, Snapshot snapshot) {
    List<ManifestFileMeta> manifests =
        now.history().reading(snapshot, () -> now.files().manifestsOf(snapshot));
    Function<ManifestFileMeta, Stream<FileSummary>> read =
        manifest ->
            now.history().reading(snapshot, () -> now.files().addedBy(snapshot, manifest)).stream();
    return manifests.stream().mapToLong(ManifestFileMeta::numAddedFiles).sum() <= MAX_FETCHED_FILES
        ? manifests.stream().flatMap(read).toList()
        : () -> manifests.stream().flatMap(read).iterator();
  }

  @Override
  public Supplier<FileChanges<FileSummary>> changes(long id) {
    Opening now = current();
    return now.overwrites().readAhead(now.snapshot(id));
  }

  @Override
  public List<Commit> commits(long from, long end) {
    Opening now = current();
    return ParallelRange.map(from, end, id -> commit(now, id)).toList();
  }

  @Override
  public Iterable<FileSummary> appended(long from, long end) {
    return () ->
        ParallelRange.map(from, end, this::fetch)
            .flatMap(fetched -> StreamSupport.stream(fetched.files().spliterator(), false))
            .iterator();
  }

  @Override
  public Iterable<FileSummary> state(long id) {
    Opening now = current();
    Snapshot snapshot = now.snapshot(id);
    return now.history().reading(snapshot, () -> now.files().stateOf(snapshot));
  }

  @Override
  public FileSummary describe(FileSummary file) {
    return file;
  }

  @Override
  public long idAfter(String cursor) {
    return current().offset() + current().history().numberAfter(TailCursor.parse(cursor));
  }

  @Override
  public long idOf(long snapshotId) {
    return current().offset() + current().history().numberOf(snapshotId);
  }

  @Override
  public long idAt(Instant time) {
    return current().offset() + current().history().numberAt(time);
  }

  @Override
  public String cursorBefore(long id) {
    return current().history().cursorBefore(current().numberOf(id)).toString();
  }

  @Override
  public void release(long id) {
    current().history().release(current().numberOf(id));
  }

  @Override
  public Optional<SharedPosition> sharedPosition(String consumer) {
    return Optional.of(
        new ConsumerFile(current().folder(), consumer, current().history().identity()));
  }
}
