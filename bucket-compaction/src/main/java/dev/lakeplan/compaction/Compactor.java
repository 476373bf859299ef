package dev.lakeplan.compaction;

import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.JobLoader;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.compaction.spi.CompactionConflictException;
import dev.lakeplan.compaction.spi.CompactionSpec;
import dev.lakeplan.compaction.spi.Tally;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Packs a table's small files and applies its deletes, in one commit that changes no row.
 *
 * <pre>{@code
 * Compactor.run(new IcebergCompaction(planner, shards).of(table), CompactRequest.defaults(), new ThreadRunner(Workspace.defaults()), Progress.NONE);
 * }</pre>
 */
public final class Compactor {
  private Compactor() {}

  /**
   * Plans a job, which scans nothing, and runs it.
   *
   * @throws InvalidOptionsException before anything is written
   * @throws CompactionConflictException if another commit replaced one of the files, or deleted
   *     rows of it by position
   */
  public static CompactReport run(
      CompactableTable table, CompactRequest request, BatchRunner runner, Progress progress) {
    for (Map<String, String> partition : request.partitions) {
      if (partition.isEmpty() || !table.partitionKeys().containsAll(partition.keySet())) {
        throw new InvalidOptionsException(
            "Cannot choose partitions by %s: the partition fields of %s are %s"
                .formatted(partition.keySet(), table.name(), table.partitionKeys()));
      }
    }
    if (!request.dryRun) {
      table.checkCanCommit();
    }
    Optional<CompactionSpec.Pin> pin = table.pin();
    if (pin.isEmpty()) {
      return new CompactReport(table.name(), request.dryRun, Tally.NONE, 0, null);
    }
    long target = request.targetFileBytes > 0 ? request.targetFileBytes : table.targetFileBytes();
    CompactionJob job =
        new CompactionJob(
            table,
            new CompactionSpec(
                HexFormat.of().toHexDigits(new SecureRandom().nextLong()),
                table.name(),
                pin.get(),
                request.manual,
                request.partitions,
                target,
                request.dryRun));
    try {
      return CompactionJob.read(
          runner.runAndCommit(
              job, request.parallelism, files -> progress.report("Files compacted", files, 0)),
          CompactReport.class);
    } finally {
      job.abandon();
    }
  }

  /** Makes the jobs again in another process, where a table is found by its name. */
  public static JobLoader loader(Function<String, CompactableTable> tables) {
    return new JobLoader() {
      @Override
      public String kind() {
        return CompactionJob.KIND;
      }

      @Override
      public BatchJob load(String json) {
        CompactionSpec spec = CompactionJob.read(json, CompactionSpec.class);
        return new CompactionJob(tables.apply(spec.table()), spec);
      }
    };
  }
}
