package dev.lakeplan.manifestsort.spi;

import dev.lakeplan.batch.SortKeys;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A manifest, as its list describes it.
 *
 * @param heapBytes about what a reader needs for it
 * @param outdated whether a rewrite would drop removed entries from it, or fill in its ranges
 * @param ranges those that the list has
 */
public record Manifest(
    String path,
    long bytes,
    long heapBytes,
    Group group,
    boolean outdated,
    Map<KeyField, Range> ranges) {
  /**
   * Manifests whose entries may share a manifest.
   *
   * @param fields the partition and bucket fields that its entries have
   * @param obstacle why its manifests cannot be rewritten, if so
   */
  public record Group(
      String name, boolean holdsData, List<KeyField> fields, Optional<String> obstacle) {}

  /** The values of one field in a manifest. The ends are null only if all values are. */
  public record Range(Value least, Value most, boolean hasNull) {}

  /** A value, as one of {@link SortKeys} and as people read it. */
  @SuppressWarnings("ArrayRecordComponent") // Only ever compared by its bytes.
  public record Value(byte[] key, String label) {}
}
