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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What tuning has done to a table, as the file {@code upkeep/tuning.json} in its folder. It is
 * written only under the table's lease, and is immutable.
 *
 * @param attempts those of the last day, oldest first
 * @param choices the orders and indexes that stand, and those that must not come back
 * @param review the forecast of the last change, until the scans after it have been seen
 */
record TuningRecord(
    int version, List<Attempt> attempts, List<Choice> choices, @Nullable Review review) {

  static final long DAY_MS = Duration.ofDays(1).toMillis();

  /** How long an order that was given up stays ruled out. */
  private static final long MEMORY_MS = 90 * DAY_MS;

  private static final int FORMAT_VERSION = 1;

  /** A cure, and the field ids that it is about. */
  record Change(Cure cure, List<Integer> columns) {

    boolean sorts() {
      return cure == Cure.SORT || cure == Cure.Z_ORDER;
    }

    /** Whether a table can have only one of the two. */
    boolean competesWith(Change other) {
      return sorts() ? other.sorts() : cure == Cure.INDEX ? equals(other) : cure == other.cure;
    }
  }

  /** It is stored before the change is made, so that a crash frees nothing of the budget. */
  record Attempt(Change change, long timeMs, long rewrittenBytes, boolean done) {}

  /**
   * A change that was made.
   *
   * @param untilMs when another order took its place, or a person was seen to have dropped the
   *     index
   */
  record Choice(Change change, long sinceMs, @Nullable Long untilMs) {}

  /** A forecast, and the time of its change. */
  record Review(long timeMs, Proposal.Forecast forecast) {}

  private static Location fileOf(TableState table) {
    return table.ownFolder().resolve("upkeep/tuning.json");
  }

  /**
   * Without the record, upkeep could exceed the budget or undo a sort, so a bad one is an error.
   */
  static TuningRecord read(TableState table) {
    try {
      TuningRecord stored =
          History.JSON.readValue(table.storage().read(fileOf(table)), TuningRecord.class);
      if (stored == null
          || stored.version != FORMAT_VERSION
          || stored.attempts == null
          || stored.choices == null) {
        throw new IllegalStateException(
            fileOf(table) + " is of a later release of Lakeplan, or is damaged");
      }
      return stored;
    } catch (MissingFileException e) {
      return new TuningRecord(FORMAT_VERSION, List.of(), List.of(), null);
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

  /** The same with one more attempt. */
  TuningRecord begin(Change change, long rewrittenBytes, long now) {
    return new TuningRecord(
        version,
        Stream.concat(
                attemptsOfDay(now), Stream.of(new Attempt(change, now, rewrittenBytes, false)))
            .toList(),
        choices,
        review);
  }

  /** The same, once the last attempt has succeeded. */
  TuningRecord finish(long now) {
    List<Attempt> all = new ArrayList<>(attempts);
    Attempt last = all.remove(all.size() - 1);
    Change change = last.change();
    all.add(new Attempt(change, now, last.rewrittenBytes(), true));
    List<Choice> made = new ArrayList<>(choices);
    if (change.cure() != Cure.COMPACT
        && standing().noneMatch(each -> each.change().equals(change))) {
      made = new ArrayList<>(giveUp(change, now).choices);
      made.add(new Choice(change, now, null));
    }
    made.removeIf(each -> each.change().cure() != Cure.INDEX && isForgotten(each, now));
    return new TuningRecord(version, all, made, review);
  }

  /** The same, with an end to the choice that competes with a change. */
  TuningRecord giveUp(Change change, long now) {
    return new TuningRecord(
        version,
        attempts,
        choices.stream()
            .map(
                each ->
                    each.untilMs() == null && each.change().competesWith(change)
                        ? new Choice(each.change(), each.sinceMs(), now)
                        : each)
            .toList(),
        review);
  }

  /** The same without a choice, which may then be made again. */
  TuningRecord forget(Choice choice) {
    return new TuningRecord(
        version, attempts, choices.stream().filter(each -> !each.equals(choice)).toList(), review);
  }

  TuningRecord withReview(@Nullable Review next) {
    return new TuningRecord(version, attempts, choices, next);
  }

  static boolean isForgotten(Choice choice, long now) {
    return choice.untilMs() != null && now - choice.untilMs() >= MEMORY_MS;
  }

  Stream<Choice> standing() {
    return choices.stream().filter(choice -> choice.untilMs() == null);
  }

  Stream<Attempt> attemptsOfDay(long now) {
    return attempts.stream().filter(attempt -> now - attempt.timeMs() < DAY_MS);
  }

  /** Whether the table's pruning rests on the size of its files, which packing must then keep. */
  boolean hasLayout() {
    return standing().anyMatch(choice -> choice.change().cure() != Cure.MANIFEST_ORDER);
  }
}
