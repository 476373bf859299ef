package dev.lakeplan.planner.core;

import dev.lakeplan.planner.ShardPruner;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link ColumnarPlanner}. Each {@code with} method returns a changed copy. */
public final class PlannerConfig {
  private static final int MAX_BATCH_SIZE = 100_000;

  private final int batchSize;
  private final long memoryBytes;
  private final @Nullable Path cacheDirectory;
  private final long cacheBytes;
  private final ShardPruner shardPruner;

  private PlannerConfig(
      int batchSize,
      long memoryBytes,
      @Nullable Path cacheDirectory,
      long cacheBytes,
      ShardPruner shardPruner) {
    this.shardPruner = shardPruner;
    if (batchSize < 1 || batchSize > MAX_BATCH_SIZE) {
      throw new IllegalArgumentException(
          "The batch size must be from 1 to " + MAX_BATCH_SIZE + ", not " + batchSize);
    }
    if (memoryBytes < 0 || cacheBytes < 0) {
      throw new IllegalArgumentException(
          "A limit in bytes cannot be negative: " + Math.min(memoryBytes, cacheBytes));
    }
    this.batchSize = batchSize;
    this.memoryBytes = memoryBytes;
    this.cacheDirectory = cacheDirectory;
    this.cacheBytes = cacheBytes;
  }

  /** Batches of 1,000 tasks, and an index in 40% of the heap with nothing on disk. */
  public static PlannerConfig defaults() {
    return new PlannerConfig(
        1_000, Runtime.getRuntime().maxMemory() / 5 * 2, null, 10L << 30, ShardPruner.NONE);
  }

  /** Sets the most tasks in a batch, from 1 to 100,000. */
  public PlannerConfig withBatchSize(int tasks) {
    return new PlannerConfig(tasks, memoryBytes, cacheDirectory, cacheBytes, shardPruner);
  }

  /** Sets how much heap the index may keep between requests. */
  public PlannerConfig withMemoryBytes(long bytes) {
    return new PlannerConfig(batchSize, bytes, cacheDirectory, cacheBytes, shardPruner);
  }

  /** Keeps the index in a folder too. Processes may share it, and it is always safe to delete. */
  public PlannerConfig withCacheDirectory(Path folder) {
    return new PlannerConfig(batchSize, memoryBytes, folder, cacheBytes, shardPruner);
  }

  /** Sets how much the index may take in its folder. The default is 10 GiB. */
  public PlannerConfig withCacheBytes(long bytes) {
    return new PlannerConfig(batchSize, memoryBytes, cacheDirectory, bytes, shardPruner);
  }

  /** Also leaves out the files that a hook rules out by their names. */
  public PlannerConfig withShardPruner(ShardPruner hook) {
    return new PlannerConfig(batchSize, memoryBytes, cacheDirectory, cacheBytes, hook);
  }

  ShardPruner shardPruner() {
    return shardPruner;
  }

  /** The most tasks in a batch. */
  public int batchSize() {
    return batchSize;
  }

  /** How much heap the index may keep between requests. */
  public long memoryBytes() {
    return memoryBytes;
  }

  /** The folder that keeps the index, if any. */
  public Optional<Path> cacheDirectory() {
    return Optional.ofNullable(cacheDirectory);
  }

  /** How much the index may take in its folder. */
  public long cacheBytes() {
    return cacheBytes;
  }
}
