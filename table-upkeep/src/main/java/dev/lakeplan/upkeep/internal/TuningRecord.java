package dev.lakeplan.upkeep.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.format.TableState;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import dev.lakeplan.upkeep.Advice.Cure;
import dev.lakeplan.upkeep.internal.advice.Proposal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What tuning has done to a table, as the file {@code upkeep/tuning.json} in its folder. It is
 * written only under the table's lease, and is immutable.
 *
 * @param changes oldest first
 */
record TuningRecord(int version, List<Change> changes) {

  static final Duration DAY = Duration.ofDays(1);

  /** How long an order that was given up stays ruled out. */
  static final Duration MEMORY = Duration.ofDays(90);

  private static final int FORMAT_VERSION = 1;

  /**
   * One change. It is stored before it is made, so that a crash neither frees its share of the
   * budget nor leaves an index that nobody owns.
   *
   * @param columns the field ids that it is about
   * @param marks what the names of the sorted files showed afterwards
   * @param forecast what is still to be compared with the scans that follow
   */
  record Change(
      long timeMs,
      Cure cure,
      List<Integer> columns,
      long rewrittenBytes,
      boolean done,
      Set<String> marks,
      Proposal.@Nullable Forecast forecast) {

    boolean sorts() {
      return cure == Cure.SORT || cure == Cure.Z_ORDER;
    }

    boolean isLike(Cure otherCure, List<Integer> otherColumns) {
      return cure == otherCure && columns.equals(otherColumns);
    }

    boolean isOlderThan(Duration age, long now) {
      return now - timeMs >= age.toMillis();
    }

    Change withoutForecast() {
      return new Change(timeMs, cure, columns, rewrittenBytes, done, marks, null);
    }
  }

  private static Location fileOf(TableState table) {
    return table.ownFolder().resolve("upkeep/tuning.json");
  }

  /**
   * Without the record, tuning could exceed its budget or undo itself, so a bad one is an error.
   */
  static TuningRecord read(TableState table) {
    try {
      TuningRecord stored =
          History.JSON.readValue(table.storage().read(fileOf(table)), TuningRecord.class);
      if (stored == null || stored.version != FORMAT_VERSION || stored.changes == null) {
        throw new IllegalStateException(
            fileOf(table) + " is of a later release of Lakeplan, or is damaged");
      }
      return stored;
    } catch (MissingFileException e) {
      return new TuningRecord(FORMAT_VERSION, List.of());
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(
          fileOf(table) + " is damaged. Delete it to tune the table anew", e);
    } catch (IOException e) {
      throw IoFailures.unchecked(e);
    }
  }

  TuningRecord write(TableState table) {
    return IoFailures.onStorage(
        () -> {
          table.storage().replace(fileOf(table), History.JSON.writeValueAsBytes(this));
          return this;
        });
  }

  /** The same with one more change, and without those that no longer decide anything. */
  TuningRecord with(Change added) {
    List<Change> all = new ArrayList<>(changes);
    all.add(added);
    TuningRecord whole = new TuningRecord(version, List.copyOf(all));
    all.removeIf(
        change ->
            change.isOlderThan(DAY, added.timeMs()) && !whole.stillCounts(change, added.timeMs()));
    return new TuningRecord(version, all);
  }

  private boolean stillCounts(Change change, long now) {
    Optional<Change> self = Optional.of(change);
    return change.cure() == Cure.INDEX
        ? last(other -> other.isLike(Cure.INDEX, change.columns())).equals(self)
        : lastDone(Change::sorts).equals(self)
            || (!change.isOlderThan(MEMORY, now)
                && lastDone(other -> other.isLike(change.cure(), change.columns())).equals(self));
  }

  TuningRecord replacing(Change old, Change fresh) {
    return new TuningRecord(
        version, changes.stream().map(each -> each.equals(old) ? fresh : each).toList());
  }

  TuningRecord without(Predicate<Change> gone) {
    return new TuningRecord(version, changes.stream().filter(gone.negate()).toList());
  }

  Optional<Change> last(Predicate<Change> wanted) {
    return changes.stream().filter(wanted).reduce((earlier, later) -> later);
  }

  Optional<Change> lastDone(Predicate<Change> wanted) {
    return last(wanted.and(Change::done));
  }

  /** The bytes rewritten in the last 24 hours. */
  long spentBytes(long now) {
    return changes.stream()
        .filter(change -> !change.isOlderThan(DAY, now))
        .mapToLong(Change::rewrittenBytes)
        .sum();
  }

  /** Whether the table's pruning rests on the size of its files, which packing must then keep. */
  boolean hasLayout() {
    return lastDone(change -> change.sorts() || change.cure() == Cure.INDEX).isPresent();
  }
}
