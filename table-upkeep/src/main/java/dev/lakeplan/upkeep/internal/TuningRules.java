package dev.lakeplan.upkeep.internal;

import dev.lakeplan.iceberg.internal.SortMarks;
import dev.lakeplan.querylog.internal.ShapeStats;
import dev.lakeplan.shards.iceberg.internal.StoredShard;
import dev.lakeplan.upkeep.Advice.Cure;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.upkeep.internal.TuningRecord.Attempt;
import dev.lakeplan.upkeep.internal.TuningRecord.Change;
import dev.lakeplan.upkeep.internal.TuningRecord.Choice;
import dev.lakeplan.upkeep.internal.advice.Design;
import dev.lakeplan.upkeep.internal.advice.FileSizes;
import dev.lakeplan.upkeep.internal.advice.Rules;
import dev.lakeplan.valueindex.internal.store.ChosenColumns;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/**
 * What tuning may do without a person.
 *
 * @param sortMarks the {@link SortMarks} of the table's files today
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

  private static final long BETWEEN_REPEATS_MS = Duration.ofHours(1).toMillis();

  TuningRules withoutRewrites() {
    return new TuningRules(table, policy, record, sortMarks, false, now);
  }

  @Override
  public double gainOverCost() {
    return 10;
  }

  @Override
  public boolean allows(Design rewrite) {
    Cure cure = rewrite.rewrite();
    return cure != null
        && mayRewrite
        && isSteady(new Change(cure, rewrite.order()))
        && (cure == Cure.COMPACT ? policy.runs(JobKind.COMPACT) : !hasUsersLayout());
  }

  boolean allowsManifestOrder(List<Integer> columns) {
    return policy.runs(JobKind.MANIFESTS) && isSteady(new Change(Cure.MANIFEST_ORDER, columns));
  }

  /** An order stands for a day at least, and one that was given up does not come back soon. */
  private boolean isSteady(Change change) {
    return record.attempts().stream()
            .noneMatch(
                last ->
                    last.done()
                        && last.change().competesWith(change)
                        && now - last.timeMs() < BETWEEN_REPEATS_MS)
        && record.choices().stream()
            .filter(choice -> choice.change().competesWith(change))
            .allMatch(
                choice ->
                    choice.change().equals(change)
                        ? choice.untilMs() == null || TuningRecord.isForgotten(choice, now)
                        : now - choice.sinceMs() >= TuningRecord.DAY_MS);
  }

  /** A sort would undo a person's own {@code compact --sort-by}, and would dissolve shards. */
  private boolean hasUsersLayout() {
    Set<String> ours =
        Stream.concat(
                record.standing().map(Choice::change),
                record.attempts().stream().map(Attempt::change))
            .filter(Change::sorts)
            .map(this::markOf)
            .collect(Collectors.toCollection(HashSet::new));
    ours.add(SortMarks.of(table.sortOrder(), false));
    return !ours.containsAll(sortMarks) || table.properties().containsKey(StoredShard.TABLE_MARK);
  }

  /** The schema is a stand-in, since a column may have been dropped. */
  private String markOf(Change sort) {
    SortOrder.Builder order =
        SortOrder.builderFor(
            new Schema(
                sort.columns().stream()
                    .map(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                    .toList()));
    sort.columns().forEach(id -> order.asc("c" + id));
    return SortMarks.of(order.build(), sort.cure() == Cure.Z_ORDER);
  }

  /** An index that the table has already is a person's, unless an attempt of ours has begun it. */
  @Override
  public boolean mayIndex(int column) {
    Change index = new Change(Cure.INDEX, List.of(column));
    return policy.runs(JobKind.INDEX)
        && record.choices().stream().noneMatch(choice -> choice.change().equals(index))
        && (!ChosenColumns.of(table.properties()).containsKey(column)
            || record
                .attemptsOfDay(now)
                .anyMatch(each -> !each.done() && each.change().equals(index)));
  }

  /** Otherwise the faded scans of old would bring back an index that was dropped as unused. */
  @Override
  public boolean heeds(ShapeStats shape) {
    return now - shape.total().toMs()
        < Math.min(TuningRecord.DAY_MS, policy.unusedIndexAge().toMillis());
  }

  @Override
  public long packedBytes(Table current) {
    return record.hasLayout() ? FileSizes.forPacking(current) : Rules.super.packedBytes(current);
  }
}
