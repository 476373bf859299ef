package dev.lakeplan.upkeep.internal;

import dev.lakeplan.querylog.internal.ShapeStats;
import dev.lakeplan.shards.iceberg.internal.StoredShard;
import dev.lakeplan.upkeep.Advice.Cure;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.upkeep.internal.TuningRecord.Change;
import dev.lakeplan.upkeep.internal.advice.Design;
import dev.lakeplan.upkeep.internal.advice.FileSizes;
import dev.lakeplan.upkeep.internal.advice.Rules;
import dev.lakeplan.valueindex.internal.store.ChosenColumns;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.Table;

/**
 * What tuning may do without a person.
 *
 * @param sortMarks those of the table's files today
 * @param mayRewrite false to ask for the best change that rewrites nothing
 */
record TuningRules(
    Table table,
    UpkeepPolicy policy,
    TuningRecord record,
    Set<String> sortMarks,
    boolean mayRewrite,
    long now)
    implements Rules {

  private static final Duration BETWEEN_REPEATS = Duration.ofHours(1);

  TuningRules withoutRewrites() {
    return new TuningRules(table, policy, record, sortMarks, false, now);
  }

  @Override
  public boolean allows(Design rewrite) {
    Cure cure = rewrite.rewrite();
    if (cure == null || !mayRewrite) {
      return false;
    }
    return cure == Cure.COMPACT
        ? policy.runs(JobKind.COMPACT) && !isRecent(change -> change.cure() == Cure.COMPACT)
        : !hasUsersLayout() && isSteady(Change::sorts, cure, rewrite.order());
  }

  boolean allowsManifestOrder(List<Integer> columns) {
    return isSteady(change -> change.cure() == Cure.MANIFEST_ORDER, Cure.MANIFEST_ORDER, columns);
  }

  /** An order stands for a day at least, and one that was given up does not come back. */
  private boolean isSteady(Predicate<Change> kind, Cure cure, List<Integer> columns) {
    Optional<Change> current = record.lastDone(kind);
    if (current.isEmpty()) {
      return true;
    }
    return current.get().isLike(cure, columns)
        ? !isRecent(kind)
        : current.get().isOlderThan(TuningRecord.DAY, now)
            && record
                .lastDone(
                    change ->
                        change.isLike(cure, columns)
                            && !change.isOlderThan(TuningRecord.MEMORY, now))
                .isEmpty();
  }

  private boolean isRecent(Predicate<Change> kind) {
    return record
        .lastDone(kind)
        .filter(change -> !change.isOlderThan(BETWEEN_REPEATS, now))
        .isPresent();
  }

  /** A sort would undo a person's own {@code compact --sort-by}, and would dissolve shards. */
  private boolean hasUsersLayout() {
    boolean sortedByUs =
        record.last(Change::sorts).filter(change -> !change.done()).isPresent()
            || record
                .lastDone(Change::sorts)
                .map(Change::marks)
                .orElse(Set.of())
                .containsAll(sortMarks);
    return !sortedByUs || table.properties().containsKey(StoredShard.TABLE_MARK);
  }

  /** An index of ours that is gone was dropped by a person. */
  @Override
  public boolean mayIndex(int column) {
    return record.lastDone(change -> change.isLike(Cure.INDEX, List.of(column))).isEmpty()
        && (!ChosenColumns.of(table.properties()).containsKey(column)
            || record.last(change -> change.isLike(Cure.INDEX, List.of(column))).isPresent());
  }

  @Override
  public boolean heeds(ShapeStats shape) {
    return now - shape.total().toMs()
        < Math.min(TuningRecord.DAY.toMillis(), policy.unusedIndexAge().toMillis());
  }

  @Override
  public long packedBytes(Table current) {
    return record.hasLayout() ? FileSizes.forPacking(current) : Rules.super.packedBytes(current);
  }
}
