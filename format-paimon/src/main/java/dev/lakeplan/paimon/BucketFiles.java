package dev.lakeplan.paimon;

import dev.lakeplan.compaction.spi.Bucket;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.deletionvectors.DeletionVectorsIndexFile;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.table.FileStoreTable;

/**
 * One bucket at a compaction's snapshot.
 *
 * @param totalBuckets what its partition was written with, which the table may have changed since
 * @param files in the order of their manifest entries
 * @param vectorFiles the index files that hold its deletion vectors
 */
record BucketFiles(
    BinaryRow partition,
    int bucket,
    int totalBuckets,
    List<DataFileMeta> files,
    List<IndexFileMeta> vectorFiles) {
  /**
   * Its vectors' sizes, by the name of the data file. Old writers recorded none, which counts as 0.
   */
  Map<String, Long> deletedRows() {
    Map<String, Long> rows = new HashMap<>();
    for (IndexFileMeta file : vectorFiles) {
      if (file.dvRanges() != null) {
        file.dvRanges()
            .forEach(
                (name, vector) ->
                    rows.put(name, Objects.requireNonNullElse(vector.cardinality(), 0L)));
      }
    }
    return rows;
  }

  /** A snapshot's deletion vector files. */
  static Map<Bucket, List<IndexFileMeta>> vectorFilesOf(FileStoreTable table, Snapshot snapshot) {
    if (!table.coreOptions().deletionVectorsEnabled()) {
      return Map.of();
    }
    return table
        .store()
        .newIndexFileHandler()
        .scan(snapshot, DeletionVectorsIndexFile.DELETION_VECTORS_INDEX)
        .stream()
        .collect(
            Collectors.groupingBy(
                entry -> keyOf(entry.partition(), entry.bucket()),
                Collectors.mapping(IndexManifestEntry::indexFile, Collectors.toList())));
  }

  /** A partition's path would not do: null and the empty string share one. */
  static Bucket keyOf(BinaryRow partition, int bucket) {
    return new Bucket(HexFormat.of().formatHex(partition.toBytes()), Integer.toString(bucket));
  }
}
