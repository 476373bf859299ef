package dev.lakeplan.lookahead.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.lookahead.spi.HistoryChangedException;
import dev.lakeplan.planner.InvalidScanException;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a branch's snapshots along their parent chain. Their own ids are random, and their
 * sequence numbers have gaps. A cursor is the table's UUID and the last snapshot that was passed.
 */
final class BranchHistory {
  /** The parent of a first snapshot. ClickHouse writes it out. */
  static final long NO_SNAPSHOT = -1;

  private static final Pattern CURSOR = Pattern.compile("([\\w-]+):(-?\\d{1,19})");

  private final Supplier<Table> source;
  private final String branch;
  private final NavigableMap<Long, Snapshot> chain = new TreeMap<>();
  private @Nullable BaseTable table;
  private long end;
  private long tip = NO_SNAPSHOT;

  BranchHistory(Supplier<Table> source, String branch) {
    this.source = source;
    this.branch = branch;
  }

  static long parentOf(Snapshot snapshot) {
    return Objects.requireNonNullElse(snapshot.parentId(), NO_SNAPSHOT);
  }

  /** The table as it was last read. It never changes. */
  synchronized BaseTable table() {
    return requireNonNull(table);
  }

  private TableMetadata metadata() {
    return table().operations().current();
  }

  static String identityOf(TableMetadata metadata) {
    return Objects.requireNonNullElse(metadata.uuid(), "no-uuid");
  }

  synchronized FollowedTable.Extent open() {
    boolean first = table == null;
    reread();
    SnapshotRef ref = metadata().ref(branch);
    if (ref == null ? !branch.equals(SnapshotRef.MAIN_BRANCH) : ref.isTag()) {
      String problem = "%s has no branch '%s'".formatted(table().name(), branch);
      throw first
          ? new InvalidScanException(problem)
          : new FollowException(Reason.ROLLED_BACK, problem + " any more", null);
    }
    chain.clear();
    tip = NO_SNAPSHOT;
    long earliest = ++end;
    append(snapshotsAfter(NO_SNAPSHOT));
    String suffix =
        branch.equals(SnapshotRef.MAIN_BRANCH) ? "" : "@" + URLEncoder.encode(branch, UTF_8);
    return new FollowedTable.Extent(
        table().name() + suffix, identityOf(metadata()) + suffix, earliest, end);
  }

  /** Takes in new commits, and returns the id that the next will have. */
  synchronized long refresh() {
    reread();
    List<Snapshot> added = snapshotsAfter(tip);
    if (added.isEmpty() ? head() != tip : parentOf(added.get(0)) != tip) {
      throw new HistoryChangedException();
    }
    append(added);
    return end;
  }

  synchronized void reread() {
    Table latest = latest(true);
    TableMetadata now = ((HasTableOperations) latest).operations().current();
    if (table != null
        && metadata().uuid() != null
        && !identityOf(now).equals(identityOf(metadata()))) {
      throw recreated();
    }
    table = new BaseTable(new StaticTableOperations(now, latest.io()), latest.name());
  }

  private Table latest(boolean mayRetry) {
    try {
      return source.get();
    } catch (NoSuchTableException e) {
      throw table == null
          ? e
          : new FollowException(Reason.DROPPED, table().name() + " was dropped or renamed", e);
    } catch (RuntimeException e) {
      if (e instanceof NotFoundException && mayRetry) {
        return latest(false); // A commit may delete the metadata file that was the newest just now.
      }
      throw e instanceof IllegalStateException && String.valueOf(e.getMessage()).contains("UUID")
          ? recreated()
          : ReadFailures.translate(e);
    }
  }

  private FollowException recreated() {
    return new FollowException(
        Reason.DROPPED,
        "The position is in another table: this one was dropped and made again",
        null);
  }

  private long head() {
    SnapshotRef ref = metadata().ref(branch);
    return ref == null ? NO_SNAPSHOT : ref.snapshotId();
  }

  /** The live snapshots from just after one to the head, or all if it is not among them. */
  private List<Snapshot> snapshotsAfter(long snapshotId) {
    TableMetadata metadata = metadata();
    List<Snapshot> found = new ArrayList<>();
    for (long id = head();
        id != snapshotId
            && metadata.snapshot(id) != null
            && found.size() < metadata.snapshots().size();
        id = parentOf(metadata.snapshot(id))) {
      found.add(metadata.snapshot(id));
    }
    Collections.reverse(found);
    return found;
  }

  private void append(List<Snapshot> snapshots) {
    for (Snapshot snapshot : snapshots) {
      chain.put(end++, snapshot);
      tip = snapshot.snapshotId();
    }
  }

  synchronized Snapshot snapshot(long id) {
    Snapshot snapshot = chain.get(id);
    if (snapshot == null) {
      throw new HistoryChangedException();
    }
    return snapshot;
  }

  synchronized String cursorBefore(long id) {
    return identityOf(metadata()) + ":" + (id == end ? tip : parentOf(snapshot(id)));
  }

  private static Matcher partsOf(String cursor) {
    Matcher parts = CURSOR.matcher(cursor);
    if (!parts.matches() || new BigInteger(parts.group(2)).bitLength() >= Long.SIZE) {
      throw new InvalidScanException("This is no cursor of an Iceberg table: " + cursor);
    }
    return parts;
  }

  /** The last snapshot that a cursor has passed. */
  static long snapshotIn(String cursor) {
    return Long.parseLong(partsOf(cursor).group(2));
  }

  synchronized long idAfter(String cursor) {
    Matcher parts = partsOf(cursor);
    if (!parts.group(1).equals(identityOf(metadata())) && !parts.group(1).equals("no-uuid")) {
      throw recreated();
    }
    long passed = Long.parseLong(parts.group(2));
    return passed == tip
        ? end
        : first(snapshot -> parentOf(snapshot) == passed).orElseThrow(() -> lost(passed));
  }

  private FollowException lost(long passed) {
    Snapshot position = metadata().snapshot(passed);
    Snapshot oldest = chain.isEmpty() ? null : chain.firstEntry().getValue();
    String where = "%s (branch %s)".formatted(table().name(), branch);
    if (position != null
        && (oldest == null
            || parentOf(oldest) == NO_SNAPSHOT
            || oldest.timestampMillis() <= position.timestampMillis())) {
      return new FollowException(
          Reason.ROLLED_BACK,
          "%s was rolled back past snapshot %d, which was already read".formatted(where, passed),
          null);
    }
    String after = passed == NO_SNAPSHOT ? "The first snapshots" : "The snapshots after " + passed;
    return new FollowException(
        Reason.EXPIRED,
        "%s of %s have expired unread, or that one was rolled back and has expired"
            .formatted(after, where),
        null);
  }

  synchronized long idOf(long snapshotId) {
    return first(snapshot -> snapshot.snapshotId() == snapshotId)
        .orElseThrow(
            () ->
                metadata().snapshot(snapshotId) == null
                    ? new FollowException(
                        Reason.EXPIRED,
                        "Snapshot %d has expired, or never was one of %s"
                            .formatted(snapshotId, table().name()),
                        null)
                    : new InvalidScanException(
                        "Snapshot %d is not in the live history of the branch %s"
                            .formatted(snapshotId, branch)));
  }

  synchronized long idAt(Instant time) {
    long id =
        first(snapshot -> !Instant.ofEpochMilli(snapshot.timestampMillis()).isBefore(time))
            .orElse(end);
    Snapshot found = chain.get(id);
    if (found != null
        && id == chain.firstKey()
        && parentOf(found) != NO_SNAPSHOT
        && found.timestampMillis() > time.toEpochMilli()) {
      throw new FollowException(
          Reason.EXPIRED,
          "Snapshots of %s since %s may have expired: the oldest is from %s"
              .formatted(table().name(), time, Instant.ofEpochMilli(found.timestampMillis())),
          null);
    }
    return id;
  }

  private Optional<Long> first(Predicate<Snapshot> test) {
    return chain.entrySet().stream()
        .filter(entry -> test.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  synchronized void release(long id) {
    chain.headMap(id).clear();
  }
}
