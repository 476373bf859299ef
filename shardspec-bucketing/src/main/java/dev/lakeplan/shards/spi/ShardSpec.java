package dev.lakeplan.shards.spi;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Map;

/** A shard of a core set. Only this stage can be published, or name a file. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
public interface ShardSpec {
  /** Its id, from 0 to one less than {@link #numCorePartitions}. */
  int partitionNum();

  /** The number of shards that were published together in its interval. */
  int numCorePartitions();

  /** The columns that decide which rows it holds. */
  List<String> domainDimensions();

  /**
   * Whether it may hold a row whose values lie in the given domains. When unsure, it does.
   *
   * @param domains by column. One that is left out may have any value.
   */
  boolean possibleInDomain(Map<String, Domain> domains);
}
