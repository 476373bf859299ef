package dev.lakeplan.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.SortKeys;
import dev.lakeplan.batch.SortedRecords;
import dev.lakeplan.batch.SpillSorter;
import dev.lakeplan.batch.SubTask;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.WriteMode;
import dev.lakeplan.iceberg.internal.ByteSink;
import dev.lakeplan.ingest.input.BadRow;
import dev.lakeplan.shards.spi.BucketNumberedShardSpec;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Reads the input, and stages its rows by partition and bucket. Each sub-task writes one file, and
 * reports the buckets that it used. In a plain load each sub-task is a bucket of its own.
 */
record SplitJob(Load load, BucketLayouts layouts) implements BatchJob {
  /** One bucket's rows in a staged file, each after its length. */
  record Segment(String file, long offset, long bytes, long rows) {}

  /** A bucket that has rows. Its spec is null in a plain load. */
  record Used(String partition, @Nullable BucketNumberedShardSpec bucket, Segment segment) {}

  record Report(List<Used> used, long rejectedRows) {}

  /**
   * The rows of one bucket so far. Buckets are numbered as they are met, and staged in that order.
   */
  private static final class Tally {
    private final byte[] key;
    private final String partition;
    private final @Nullable BucketNumberedShardSpec bucket;
    private long rows;
    private long bytes;

    Tally(int number, String partition, @Nullable BucketNumberedShardSpec bucket) {
      this.key = SortKeys.of((long) number);
      this.partition = partition;
      this.bucket = bucket;
    }
  }

  private record Partition(ToIntFunction<StructLike> router, Map<Integer, Tally> buckets) {}

  static String rejectsOf(int subTask) {
    return "rejects-" + subTask;
  }

  @Override
  public String run(SubTask task) {
    boolean stages = load.plan.staging() != null;
    List<Tally> tallies = new ArrayList<>();
    AtomicLong rejected = new AtomicLong();
    String file = "rows-" + task.index();
    try (SpillSorter sorter = new SpillSorter(task.workspace(), 1);
        PendingFile rejects =
            stages && load.plan.keepsRejects()
                ? load.storage.write(load.staged(rejectsOf(task.index())), WriteMode.REPLACE)
                : null) {
      load.read(
          task,
          placing(tallies, stages ? sorter.newInput() : null),
          bad -> {
            rejected.incrementAndGet();
            if (rejects != null) {
              writeLine(bad, rejects);
            }
          });
      if (rejects != null) {
        rejects.commit();
      }
      if (stages) {
        stage(sorter.sorted(), load.staged(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot stage rows: " + e.getMessage(), e);
    }
    List<Used> used = new ArrayList<>();
    long offset = 0;
    for (Tally tally : tallies) {
      used.add(
          new Used(
              tally.partition, tally.bucket, new Segment(file, offset, tally.bytes, tally.rows)));
      offset += tally.bytes;
    }
    return load.schemes.toJson(new Report(used, rejected.get()));
  }

  private Load.RowSink placing(List<Tally> tallies, SpillSorter.@Nullable Input sorter) {
    Map<String, Partition> partitions = new HashMap<>();
    ByteSink encoded = new ByteSink();
    return (name, row) -> {
      Partition partition =
          partitions.computeIfAbsent(name, key -> new Partition(routerOf(key), new HashMap<>()));
      int bucketId = partition.router().applyAsInt(row);
      Tally tally = partition.buckets().get(bucketId);
      if (tally == null) {
        tally =
            new Tally(
                tallies.size(),
                name,
                load.plan.scheme() == null ? null : layouts.of(name).get(bucketId));
        tallies.add(tally);
        partition.buckets().put(bucketId, tally);
      }
      encoded.clear();
      load.rows.write(row, encoded);
      tally.rows++;
      tally.bytes += Integer.BYTES + encoded.size();
      if (sorter != null) {
        sorter.add(tally.key, ByteBuffer.wrap(encoded.bytes(), 0, encoded.size()));
      }
    };
  }

  private ToIntFunction<StructLike> routerOf(String partition) {
    if (load.plan.scheme() == null) {
      return row -> 0;
    }
    ToIntFunction<List<@Nullable String>> router =
        load.scheme().router(layouts.of(partition), load::sortKey);
    return row -> router.applyAsInt(load.keyOf(row));
  }

  private void writeLine(BadRow bad, OutputStream out) {
    try {
      out.write((load.schemes.toJson(bad) + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot keep a rejected row: " + e.getMessage(), e);
    }
  }

  private void stage(SortedRecords rows, Location file) throws IOException {
    try (PendingFile out = load.storage.write(file, WriteMode.REPLACE)) {
      ByteSink chunk = new ByteSink();
      while (rows.next()) {
        ByteBuffer row = rows.value();
        chunk.writeFixedInt(row.remaining());
        chunk.write(row.array(), row.arrayOffset() + row.position(), row.remaining());
        if (chunk.size() > 256 << 10) {
          out.write(chunk.bytes(), 0, chunk.size());
          chunk.clear();
        }
      }
      out.write(chunk.bytes(), 0, chunk.size());
      out.commit();
    }
  }
}
