package dev.lakeplan.compaction;

import dev.lakeplan.batch.InvalidOptionsException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What one compaction asks for. Each {@code with} method returns a changed copy. */
public final class CompactRequest {
  private static final int MAX_PARALLELISM = 1_024;

  List<Map<String, String>> partitions = List.of();
  long targetFileBytes;
  int parallelism = Runtime.getRuntime().availableProcessors();
  boolean manual = true;
  boolean dryRun;

  private CompactRequest() {}

  /** Compacts every bucket that has anything to gain. */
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
    change.accept(copy);
    return copy;
  }

  /**
   * Also takes the partitions that have these values, as paths spell them, in some of their fields.
   */
  public CompactRequest withPartition(Map<String, String> values) {
    return with(
        copy ->
            copy.partitions =
                Stream.concat(partitions.stream(), Stream.of(Map.copyOf(values))).toList());
  }

  /** Sets the size of the new files. The default is the table's. */
  public CompactRequest withTargetFileBytes(long bytes) {
    if (bytes < 1) {
      throw new InvalidOptionsException("The target file size must be positive");
    }
    return with(copy -> copy.targetFileBytes = bytes);
  }

  /** Sets the number of sub-tasks. The default is the number of cores. */
  public CompactRequest withParallelism(int subTasks) {
    if (subTasks < 1 || subTasks > MAX_PARALLELISM) {
      throw new InvalidOptionsException("The parallelism must be from 1 to " + MAX_PARALLELISM);
    }
    return with(copy -> copy.parallelism = subTasks);
  }

  /**
   * Sets whether any gain is worth a rewrite, as by default, or only a large one, as on a schedule.
   */
  public CompactRequest withManual(boolean anyGain) {
    return with(copy -> copy.manual = anyGain);
  }

  /** Only reports what would be rewritten. */
  public CompactRequest withDryRun() {
    return with(copy -> copy.dryRun = true);
  }
}
