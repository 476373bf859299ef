package dev.lakeplan.manifestsort.spi;

import dev.lakeplan.batch.SortKeys;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A manifest, as its list describes it.
 *
 * @param heapBytes about what a reader needs for it
 * @param outdated whether a rewrite would drop removed entries from it, or fill in its ranges
 * @param removesEarlier whether it has entries that remove those of manifests before it in the list
 * @param ranges those that the list has
 */
public record Manifest(
    String path,
    long bytes,
    long heapBytes,
    Group group,
    boolean outdated,
    boolean removesEarlier,
    Map<KeyField, Range> ranges) {

  /** Whether both may have entries of one partition and bucket, going by their ranges. */
  public boolean mayShareWith(Manifest other) {
    for (KeyField field : group.fields()) {
      Range mine = ranges.get(field);
      Range theirs = other.ranges.get(field);
      if (mine != null && theirs != null && !mine.meets(theirs)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Manifests whose entries may share a manifest.
   *
   * @param fields the partition and bucket fields that its entries have
   * @param keepsOrder whether the entries of one partition and bucket must stay in their order,
   *     across manifests too
   * @param obstacle why its manifests cannot be rewritten, if so
   */
  public record Group(
      String name,
      boolean holdsData,
      List<KeyField> fields,
      Optional<String> obstacle,
      boolean keepsOrder) {}

  /** The values of one field in a manifest. The ends are null only if all values are. */
  public record Range(Value least, Value most, boolean hasNull) {
    private boolean meets(Range other) {
      return (hasNull && other.hasNull)
          || (Arrays.compareUnsigned(least.key(), other.most.key()) <= 0
              && Arrays.compareUnsigned(other.least.key(), most.key()) <= 0);
    }
  }

  /** A value, as one of {@link SortKeys} and as people read it. */
  @SuppressWarnings("ArrayRecordComponent") // Only ever compared by its bytes.
  public record Value(byte[] key, String label) {}
}
