package dev.lakeplan.ingest;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.shards.CoreSet;
import dev.lakeplan.shards.iceberg.internal.StoredShard;
import dev.lakeplan.shards.spi.ShardSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Staged rows that become one shard's file, or in a plain load files of the target size.
 *
 * @param shard null in a plain load. Only a final spec fits here, so only one can name a file.
 */
record Output(
    int number, String partition, @Nullable ShardSpec shard, List<SplitJob.Segment> segments) {
  /** The supervisor's step: gives dense ids to the buckets that the sub-tasks used. */
  static List<Output> allocate(List<SplitJob.Report> reports) {
    Map<String, List<SplitJob.Used>> byPartition = new LinkedHashMap<>();
    reports.stream()
        .flatMap(report -> report.used().stream())
        .forEach(
            used ->
                byPartition.computeIfAbsent(used.partition(), name -> new ArrayList<>()).add(used));
    List<Output> outputs = new ArrayList<>();
    byPartition.forEach(
        (partition, used) -> {
          if (used.get(0).bucket() == null) {
            outputs.add(
                new Output(
                    outputs.size(),
                    partition,
                    null,
                    used.stream().map(SplitJob.Used::segment).toList()));
            return;
          }
          Map<Integer, List<SplitJob.Segment>> segments =
              used.stream()
                  .collect(
                      Collectors.groupingBy(
                          each -> requireNonNull(each.bucket()).bucketId(),
                          Collectors.mapping(SplitJob.Used::segment, Collectors.toList())));
          CoreSet.ofReported(used.stream().map(each -> requireNonNull(each.bucket())).toList())
              .forEach(
                  (bucketId, shard) ->
                      outputs.add(
                          new Output(
                              outputs.size(),
                              partition,
                              shard,
                              requireNonNull(segments.get(bucketId)))));
        });
    return outputs;
  }

  long rows() {
    return segments.stream().mapToLong(SplitJob.Segment::rows).sum();
  }

  long bytes() {
    return segments.stream().mapToLong(SplitJob.Segment::bytes).sum();
  }

  /** Where its first file goes, or a later one of a plain load. */
  String location(Load load, int part) {
    String name =
        shard == null
            ? "load." + load.plan.id() + "." + number + "-" + part + ".parquet"
            : new StoredShard(load.plan.columns(), shard)
                .fileName(load.plan.id(), number, load.schemes);
    return load.dataLocation(partition, name);
  }
}
