package dev.lakeplan.paimon;

import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.lookahead.spi.HistoryChangedException;
import dev.lakeplan.paimon.SnapshotFolder.Range;
import dev.lakeplan.paimon.SnapshotFolder.SnapshotFile;
import dev.lakeplan.planner.InvalidScanException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.apache.paimon.Snapshot;

/**
 * A branch's snapshots by their numbers, for as long as those keep their meaning.
 *
 * <p>A snapshot does not name its parent, and a rollback frees numbers for other commits. But a
 * rollback deletes from the newest down. So the newest snapshot that was seen is kept as a witness,
 * and each probe reads it again: while it is unchanged, so are all before it.
 */
final class SnapshotHistory {
  private final SnapshotFolder folder;
  private final String name;
  private final String identity;
  private final Optional<Long> created;
  private final Range opened;
  private final ConcurrentNavigableMap<Long, Snapshot> known = new ConcurrentSkipListMap<>();
  private volatile Optional<SnapshotFile> witness;

  SnapshotHistory(SnapshotFolder folder, String name, String branch) {
    this.folder = folder;
    this.name = name;
    this.created = folder.created();
    this.identity =
        UUID.nameUUIDFromBytes(
                (created.orElseThrow(() -> dropped(name)) + "/" + branch)
                    .getBytes(StandardCharsets.UTF_8))
            .toString();
    this.opened = folder.range();
    this.witness =
        opened.end() > opened.earliest() ? folder.read(opened.end() - 1) : Optional.empty();
  }

  static FollowException dropped(String name) {
    return new FollowException(Reason.DROPPED, name + " was dropped", null);
  }

  String identity() {
    return identity;
  }

  Range opened() {
    return opened;
  }

  /** Those of the snapshots that exist. The first is absent only if it is not yet written. */
  synchronized Set<Long> existing(Collection<Long> numbers) {
    Set<Long> found = folder.existing(numbers);
    long seen = witness.map(SnapshotFile::number).orElse(0L);
    // The new witness is read before the old is checked, so that no rollback falls between them.
    Optional<SnapshotFile> newer =
        found.stream()
            .max(Long::compare)
            .filter(newest -> newest > seen)
            .map(newest -> folder.read(newest).orElseThrow(HistoryChangedException::new));
    Optional<Long> absent =
        numbers.stream().min(Long::compare).filter(first -> !found.contains(first));
    if (!isUnchanged()
        || (witness.isEmpty() && absent.isPresent() && folder.range().end() > absent.get())) {
      throw new HistoryChangedException();
    }
    if (absent.isPresent() && absent.get() <= seen) {
      throw gone(absent.get());
    }
    witness = newer.or(() -> witness);
    return found;
  }

  private boolean isUnchanged() {
    Optional<SnapshotFile> seen = witness;
    return seen.isPresent()
        ? folder.read(seen.get().number()).equals(seen)
        : folder.created().equals(created);
  }

  /** A snapshot that did exist. */
  Snapshot snapshot(long number) {
    return find(number).orElseThrow(() -> gone(number));
  }

  private Optional<Snapshot> find(long number) {
    Optional<SnapshotFile> seen = witness.filter(file -> file.number() == number);
    Optional<Snapshot> found =
        Optional.ofNullable(known.get(number))
            .or(() -> seen.or(() -> folder.read(number)).map(SnapshotFile::parse));
    found.ifPresent(snapshot -> known.put(number, snapshot));
    return found;
  }

  /** Reads a snapshot's files. One that is missing means damage only while the snapshot lives. */
  <T> T reading(Snapshot snapshot, Supplier<T> step) {
    try {
      return step.get();
    } catch (FollowException e) {
      if (e.reason() != Reason.CORRUPT) {
        throw e;
      }
      Snapshot now = folder.read(snapshot.id()).orElseThrow(() -> gone(snapshot.id())).parse();
      throw TailCursor.markOf(now).equals(TailCursor.markOf(snapshot))
          ? e
          : new HistoryChangedException();
    }
  }

  /**
   * Reads an overwrite's files, and perhaps those of the snapshot before it. Where changelogs
   * outlive their snapshots, those files do not.
   */
  <T> T readingOverwrite(Snapshot snapshot, boolean withPrevious, Supplier<T> step) {
    try {
      return reading(snapshot, step);
    } catch (FollowException e) {
      if (e.reason() != Reason.CORRUPT && e.reason() != Reason.EXPIRED) {
        throw e;
      } else if (hasExpired(snapshot.id())) {
        throw expired(snapshot.id());
      } else if (withPrevious && hasExpired(snapshot.id() - 1)) {
        throw new FollowException(
            Reason.EXPIRED,
            "Snapshot %d of %s changes rows, and the snapshot before it has expired"
                .formatted(snapshot.id(), name),
            e);
      }
      throw e;
    }
  }

  private boolean hasExpired(long number) {
    return folder
        .read(number)
        .map(file -> !file.location().equals(folder.snapshotFile(number)))
        .orElseGet(() -> number < folder.range().earliest());
  }

  private RuntimeException gone(long number) {
    Range now = folder.range();
    if (number >= now.end()
        || folder.read(number).isPresent()
        || !folder.created().equals(created)) {
      return new HistoryChangedException();
    }
    return number < folder.range().earliest()
        ? expired(number)
        : new FollowException(
            Reason.CORRUPT,
            folder.snapshotFile(number) + " is missing, and older and newer snapshots are not",
            null);
  }

  private FollowException expired(long number) {
    return new FollowException(
        Reason.EXPIRED, "Snapshot %d of %s has expired unread".formatted(number, name), null);
  }

  TailCursor cursorBefore(long number) {
    return new TailCursor(
        identity,
        number - 1,
        number > Snapshot.FIRST_SNAPSHOT_ID
            ? find(number - 1).map(TailCursor::markOf).orElse("")
            : "");
  }

  long numberAfter(TailCursor cursor) {
    if (!cursor.identity().equals(identity)) {
      throw new FollowException(
          Reason.DROPPED,
          "The position is in another table or branch than %s, or that was dropped and made again"
              .formatted(name),
          null);
    }
    // Expiry spares what a consumer has yet to read, but not the snapshot that it read last.
    boolean replaced =
        !cursor.mark().isEmpty()
            && find(cursor.after())
                .map(TailCursor::markOf)
                .filter(mark -> !mark.equals(cursor.mark()))
                .isPresent();
    if (replaced || cursor.next() > endNow(cursor)) {
      throw new FollowException(
          Reason.ROLLED_BACK,
          "%s was rolled back past snapshot %d, which was already read"
              .formatted(name, cursor.after()),
          null);
    }
    if (cursor.next() < opened.earliest()) {
      throw expired(cursor.next());
    }
    return cursor.next();
  }

  /** Another reader may have stored its position since the folder was listed. */
  private long endNow(TailCursor cursor) {
    return cursor.next() > opened.end() ? folder.range().end() : opened.end();
  }

  long numberOf(long snapshotId) {
    if (snapshotId < Snapshot.FIRST_SNAPSHOT_ID || snapshotId > opened.end()) {
      throw new InvalidScanException(
          "%s has no snapshot %d: its next will be %d".formatted(name, snapshotId, opened.end()));
    }
    if (snapshotId < opened.earliest()) {
      throw expired(snapshotId);
    }
    return snapshotId;
  }

  long numberAt(Instant time) {
    long low = opened.earliest();
    for (long high = opened.end(); low < high; ) {
      long middle = (low + high) >>> 1;
      if (timeOf(middle).isBefore(time)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low == opened.earliest() && low > Snapshot.FIRST_SNAPSHOT_ID && timeOf(low).isAfter(time)) {
      throw new FollowException(
          Reason.EXPIRED,
          "Snapshots of %s since %s may have expired: the oldest is from %s"
              .formatted(name, time, timeOf(low)),
          null);
    }
    return low;
  }

  private Instant timeOf(long number) {
    return Instant.ofEpochMilli(snapshot(number).timeMillis());
  }

  /** Keeps the snapshot before the number, for its cursor. */
  void release(long number) {
    known.headMap(number - 1).clear();
  }
}
