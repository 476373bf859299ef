package dev.lakeplan.cleanup.iceberg;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.Deleted;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.cleanup.internal.Deleter;
import dev.lakeplan.cleanup.internal.FileList;
import dev.lakeplan.cleanup.internal.NameSet;
import dev.lakeplan.cleanup.internal.Sweep;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.internal.avro.CorruptFileException;
import dev.lakeplan.iceberg.internal.catalog.CommitRetries;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * One expiry.
 *
 * <p>It reads all that it needs before it commits, so that damaged metadata changes nothing, and
 * the commit is short enough to win against a busy writer. After the commit it reads the table
 * again, and deletes those of the expired snapshots' files that no remaining snapshot reaches. If
 * the outcome of the commit is unknown, the exception ends it before that.
 */
final class Expiry {
  /** The snapshots that are to go, and the files that only they seemed to hold. */
  private final class Plan implements AutoCloseable {
    final FileList dataFiles = new FileList(workspace);
    final FileList metadataFiles = new FileList(workspace);
    final NameSet live = new NameSet();
    final References retained = new References(workspace, progress);
    final Retention.Decision decision;
    final Version version;

    Plan(Version version, Retention.Decision decision) {
      this.version = version;
      this.decision = decision;
    }

    void findFiles() {
      Set<Long> expired = decision.expired();
      if (expired.isEmpty()) {
        return;
      }
      retained.readLists(version, id -> !expired.contains(id), this::keep);
      References doomed = new References(workspace, progress);
      NameSet seen = new NameSet();
      doomed.readLists(version, expired::contains, unlessLive(metadataFiles, seen));
      if (doomed.skipManifests(this::isLive)) {
        retained.readManifests(version, this::keep);
        doomed.readManifests(version, unlessLive(dataFiles, seen));
      }
    }

    private References.Sink unlessLive(FileList files, NameSet seen) {
      return (location, bytes) -> {
        if (!isLive(location) && seen.add(location)) {
          files.add(location, bytes);
        }
      };
    }

    /** Takes in what was committed since, and what did not expire after all. */
    Version keepAllOf(Version later) {
      if (!decision.expired().isEmpty()) {
        retained.readLists(later, id -> true, this::keep);
      }
      if (dataFiles.size() > 0) {
        retained.readManifests(later, this::keep);
      }
      return later;
    }

    /** Whoever may commit to this table can make it name the files of one that shares a folder. */
    void keepAllOf(Surroundings.Neighbour other) {
      try {
        Version theirs = Version.of(other.load().get());
        new MetadataVersions(theirs).inUse().forEach(file -> keep(file, 0));
        References references = new References(workspace, progress);
        references.readLists(theirs, id -> true, this::keep);
        references.readManifests(theirs, this::keep);
      } catch (NotFoundException | CorruptFileException e) {
        throw new UnsafeDeletionException(
            first.name(),
            "it shares a folder with %s, whose metadata cannot be read. %s"
                .formatted(other.name(), e.getMessage()),
            e);
      }
    }

    private void keep(String location, long unusedBytes) {
      live.add(lastTwoSegments(location));
    }

    boolean isLive(String location) {
      return live.contains(lastTwoSegments(location));
    }

    @Override
    public void close() {
      try (dataFiles) {
        metadataFiles.close();
      }
    }
  }

  private final CleanedTable source;
  private final ExpireRequest request;
  private final Workspace workspace;
  private final Progress progress;
  private final Version first;
  private final TableFolders folders;
  private final Retention retention;
  private final LongAdder outside = new LongAdder();

  Expiry(CleanedTable source, ExpireRequest request, Workspace workspace, Progress progress) {
    this.source = source;
    this.request = request;
    this.workspace = workspace;
    this.progress = progress;
    this.first = source.loadChecked();
    this.folders = new TableFolders(first);
    this.retention = new Retention(source, first, request);
  }

  /** Two snapshots may spell one file's scheme, host or upper folders differently. */
  private static String lastTwoSegments(String location) {
    int name = location.lastIndexOf('/');
    int end = name;
    while (end > 0 && location.charAt(end - 1) == '/') {
      end--;
    }
    return name < 0
        ? location
        : location.substring(location.lastIndexOf('/', end - 1) + 1, end)
            + location.substring(name);
  }

  /** The bytes that a run would free. It neither looks at other tables nor opens old metadata. */
  long estimate() {
    try (Plan plan = source.readLatest(first, this::plan)) {
      return delete(plan.dataFiles, plan).bytes()
          + delete(plan.metadataFiles, plan).bytes()
          + oldMetadata(plan.version).stream().mapToLong(FileStatus::size).sum();
    }
  }

  ExpireReport run() {
    try (Plan plan = source.readLatest(first, this::plan)) {
      List<FileStatus> oldMetadata = oldMetadata(plan.version);
      if (!plan.decision.expired().isEmpty() || !oldMetadata.isEmpty()) {
        List<Surroundings.Neighbour> neighbours = source.surroundings().neighbours();
        folders.checkNoTwin(neighbours);
        neighbours.stream().filter(folders::areSharedWith).forEach(plan::keepAllOf);
      }
      Retention.Decision done = request.dryRun() ? plan.decision : commit(plan);
      Version after = request.dryRun() ? plan.version : source.readLatest(first, plan::keepAllOf);
      if (after.metadata().currentSnapshot() == null && done.next().currentSnapshot() != null) {
        throw first.refusal(
            "it has lost its main branch, perhaps through a rollback during the expiry");
      }
      addOwn(oldMetadata, plan.metadataFiles);
      Deleted data = delete(plan.dataFiles, plan);
      Deleted metadata = delete(plan.metadataFiles, plan);
      List<String> warnings = new ArrayList<>(plan.decision.warnings());
      if (outside.sum() > 0) {
        warnings.add(
            "Files outside the table's folders are never deleted, so %d of them stay"
                .formatted(outside.sum()));
      }
      return new ExpireReport(
          first.name(),
          request.dryRun(),
          done.expired().size(),
          done.next().snapshots().size(),
          data,
          metadata,
          List.copyOf(warnings));
    }
  }

  private Plan plan(Version version) {
    Plan plan = new Plan(version, retention.decide(version.metadata(), id -> true));
    try {
      plan.findFiles();
      return plan;
    } catch (RuntimeException e) {
      plan.close();
      throw e;
    }
  }

  private Retention.Decision commit(Plan plan) {
    TableOperations operations = ((HasTableOperations) plan.version.table()).operations();
    CommitRetries retries = new CommitRetries(first.name(), plan.version.metadata());
    while (true) {
      TableMetadata base = retries.refresh(operations);
      Retention.Decision decision = retention.decide(base, plan.decision.expired()::contains);
      if (decision.expired().isEmpty() && decision.next().refs().equals(base.refs())) {
        return decision;
      }
      try {
        operations.commit(base, decision.next());
        return decision;
      } catch (CommitFailedException e) {
        retries.countFailure(base, retries.refresh(operations));
        if (retries.isHopeless()) {
          throw new CommitFailedException(
              e,
              "No snapshot of %s has expired, because %d commits failed. Last: %s",
              first.name(),
              retries.failures(),
              e.getMessage());
        }
        retries.pause();
      }
    }
  }

  /** The metadata files that have left the table's log, and are older than the retention. */
  private List<FileStatus> oldMetadata(Version version) {
    Predicate<Location> beforeTheLog = new MetadataVersions(version).beforeTheLog();
    Instant cutOff = Instant.now().minus(retention.age());
    List<FileStatus> found = new ArrayList<>();
    Location folder = Location.of(TableFolders.metadataFolderOf(version.metadata()));
    try {
      source
          .storage()
          .listRecursively(
              folder,
              file -> {
                if (beforeTheLog.test(file.location()) && Sweep.isOlder(file, cutOff)) {
                  found.add(file);
                }
              });
    } catch (IOException e) {
      throw IoFailures.unchecked(e);
    }
    return found;
  }

  /** A renamed table and its successor share a folder, so each file must show whose it is. */
  private void addOwn(List<FileStatus> oldMetadata, FileList files) {
    new MetadataVersions(first)
        .forEachOwner(
            oldMetadata,
            (file, owner) -> {
              if (owner == MetadataVersions.Owner.THIS_TABLE) {
                files.add(file.location().toString(), file.size());
              }
            });
  }

  private Deleted delete(FileList files, Plan plan) {
    return new Deleter(source.storage(), request.dryRun(), progress)
        .delete(files, index -> mayDelete(files.get(index).path(), plan), Location::of);
  }

  private boolean mayDelete(String location, Plan plan) {
    if (plan.isLive(location)) {
      return false;
    }
    boolean inside = folders.holds(Location.of(location));
    outside.add(inside ? 0 : 1);
    return inside;
  }
}
