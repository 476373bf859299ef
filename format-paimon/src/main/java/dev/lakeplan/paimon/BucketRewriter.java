package dev.lakeplan.paimon;

import java.util.List;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;

/** Compacts the buckets of one kind of table. */
sealed interface BucketRewriter permits MergeTreeRewriter, AppendRewriter {
  /** The files that a rewrite would replace. It reads none. */
  List<DataFileMeta> pick(BucketFiles bucket);

  /** Writes what replaces them. */
  CompactIncrement rewrite(BucketFiles bucket) throws Exception;
}
