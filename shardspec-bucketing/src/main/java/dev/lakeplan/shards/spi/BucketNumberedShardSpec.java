package dev.lakeplan.shards.spi;

import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** A bucket, laid out before the data is seen. It may stay empty. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
public interface BucketNumberedShardSpec {
  /**
   * Its place among its interval's buckets. Until it is converted, that is its partition number.
   */
  int bucketId();

  /** The bucket, once it is known to hold rows. */
  BuildingShardSpec convert(int partitionId);
}
