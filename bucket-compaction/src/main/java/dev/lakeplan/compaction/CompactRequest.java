package dev.lakeplan.compaction;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.compaction.spi.Layout;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The options of one run of the {@link Compactor}.
 *
 * <p>Instances are immutable and thread-safe. Each {@code with} method returns a changed copy.
 */
public final class CompactRequest {
  private static final int MAX_PARALLELISM = 1_024;

  List<Map<String, String>> partitions = List.of();
  long targetFileBytes;
  int parallelism = Runtime.getRuntime().availableProcessors();
  boolean manual = true;
  boolean dryRun;
  Layout layout = Layout.DEFAULT;

  private CompactRequest() {}

  /**
   * Returns a request to compact every bucket that has anything to gain.
   *
   * @return a request with the table's target file size, and a sub-task for each core
   */
  public static CompactRequest defaults() {
    return new CompactRequest();
  }

  private CompactRequest with(Consumer<CompactRequest> change) {
    CompactRequest copy = new CompactRequest();
    copy.partitions = partitions;
    copy.targetFileBytes = targetFileBytes;
    copy.parallelism = parallelism;
    copy.manual = manual;
    copy.dryRun = dryRun;
    copy.layout = layout;
    change.accept(copy);
    return copy;
  }

  /**
   * Limits the compaction to some partitions. Each further call adds more of them.
   *
   * @param values what some or all of the partition fields must hold, by the fields' names and
   *     spelled as in paths
   * @return a changed copy
   */
  public CompactRequest withPartition(Map<String, String> values) {
    return with(
        copy ->
            copy.partitions =
                Stream.concat(partitions.stream(), Stream.of(Map.copyOf(values))).toList());
  }

  /**
   * Sets the size of the new files. The default is the table's.
   *
   * @param bytes the size in bytes
   * @return a changed copy
   * @throws InvalidOptionsException if the size is not positive
   */
  public CompactRequest withTargetFileBytes(long bytes) {
    if (bytes < 1) {
      throw new InvalidOptionsException("The target file size must be positive");
    }
    return with(copy -> copy.targetFileBytes = bytes);
  }

  /**
   * Sets the number of sub-tasks. The default is the number of cores.
   *
   * @param subTasks how many sub-tasks share the buckets
   * @return a changed copy
   * @throws InvalidOptionsException if the number is not from 1 to 1,024
   */
  public CompactRequest withParallelism(int subTasks) {
    if (subTasks < 1 || subTasks > MAX_PARALLELISM) {
      throw new InvalidOptionsException("The parallelism must be from 1 to " + MAX_PARALLELISM);
    }
    return with(copy -> copy.parallelism = subTasks);
  }

  /**
   * Sets how much a rewrite must gain.
   *
   * @param anyGain true, as by default, to rewrite for any gain, or false to rewrite only for a
   *     large one, as suits a schedule
   * @return a changed copy
   */
  public CompactRequest withManual(boolean anyGain) {
    return with(copy -> copy.manual = anyGain);
  }

  /**
   * Sorts each bucket's rows into files whose ranges do not overlap, in place of any order that was
   * asked for before. The table's own sort order does not change.
   *
   * @param columns each a column's full name, which {@code asc} or {@code desc} may follow, and
   *     then {@code nulls first} or {@code nulls last}
   * @return a changed copy
   * @throws InvalidOptionsException if there is no column
   */
  public CompactRequest withSortBy(List<String> columns) {
    return withOrder(columns, false);
  }

  /**
   * Sorts each bucket's rows along a Z-order curve, so that each of several columns prunes files.
   * It takes the place of any order that was asked for before.
   *
   * @param columns the full names of 2 to 8 columns
   * @return a changed copy
   * @throws InvalidOptionsException if there is no column
   */
  public CompactRequest withZOrder(List<String> columns) {
    return withOrder(columns, true);
  }

  private CompactRequest withOrder(List<String> columns, boolean zOrder) {
    if (columns.isEmpty()) {
      throw new InvalidOptionsException("Name a column to sort by");
    }
    return with(
        copy ->
            copy.layout =
                new Layout(
                    columns, zOrder, layout.force(), layout.currentSpec(), layout.keepsLarge()));
  }

  /**
   * Also rewrites the files that have nothing to gain, as after a change of the table's codec.
   *
   * @return a changed copy
   */
  public CompactRequest withForce() {
    return with(
        copy ->
            copy.layout =
                new Layout(
                    layout.sortBy(),
                    layout.zOrder(),
                    true,
                    layout.currentSpec(),
                    layout.keepsLarge()));
  }

  /**
   * Also moves the rows of files of older partition specs to the table's current spec.
   *
   * @return a changed copy
   */
  public CompactRequest withCurrentSpec() {
    return with(
        copy ->
            copy.layout =
                new Layout(
                    layout.sortBy(), layout.zOrder(), layout.force(), true, layout.keepsLarge()));
  }

  /**
   * Does not split a file of an Iceberg table only because it is far over the target size.
   *
   * @return a changed copy
   */
  public CompactRequest withoutSplitting() {
    return with(
        copy ->
            copy.layout =
                new Layout(
                    layout.sortBy(), layout.zOrder(), layout.force(), layout.currentSpec(), true));
  }

  /**
   * Only reports what would be rewritten. No data file is read or written.
   *
   * @return a changed copy
   */
  public CompactRequest withDryRun() {
    return with(copy -> copy.dryRun = true);
  }
}
