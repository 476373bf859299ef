package dev.lakeplan.iceberg.internal.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lakeplan.iceberg.internal.metadata.MetadataReader;
import java.time.Duration;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;

/**
 * Makes caches of parsed table metadata, which take an eighth of the heap. A table that is larger
 * than that pushes out most others and stays, since each request for it would take as much anew.
 */
public final class MetadataCache {
  private static final long BYTES = Runtime.getRuntime().maxMemory() / 8;

  private MetadataCache() {}

  public static <K, V> Cache<K, V> of(Function<V, TableMetadata> metadata) {
    long heaviest = Math.min(Integer.MAX_VALUE, BYTES * 3 / 4);
    return Caffeine.newBuilder()
        .maximumWeight(BYTES)
        .<K, V>weigher(
            (key, value) ->
                (int) Math.min(heaviest, MetadataReader.heapBytes(metadata.apply(value))))
        .expireAfterAccess(Duration.ofHours(1))
        .executor(Runnable::run)
        .build();
  }
}
