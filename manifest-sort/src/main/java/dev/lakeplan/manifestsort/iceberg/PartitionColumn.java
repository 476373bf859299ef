package dev.lakeplan.manifestsort.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.SortKeys;
import dev.lakeplan.manifestsort.spi.KeyField;
import dev.lakeplan.manifestsort.spi.Manifest;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * A partition field, with the type that its values are written in.
 *
 * @param key what it is sorted as; empty if it is always null
 */
record PartitionColumn(PartitionField field, Type type, Optional<KeyField> key) {
  /**
   * Iceberg forgets a field's type when its source column is dropped, and then writes nulls, which
   * parts data files from their deletes. Older schemas still know it.
   */
  static PartitionColumn of(TableMetadata table, PartitionField field, Optional<KeyField> key) {
    Type source = table.schema().findType(field.sourceId());
    for (int i = table.schemas().size() - 1; source == null && i >= 0; i--) {
      source = table.schemas().get(i).findType(field.sourceId());
    }
    Type type = field.transform().getResultType(source == null ? Types.UnknownType.get() : source);
    return new PartitionColumn(
        field,
        field.transform().isVoid() && !BinaryValues.isOrdered(type)
            ? Types.IntegerType.get()
            : type,
        key);
  }

  /** Why its values cannot be written again, if so. */
  Optional<String> obstacle() {
    String problem =
        field.transform() instanceof UnknownTransform<?, ?>
            ? "has an unknown transform"
            : !BinaryValues.isOrdered(type)
                ? "has a type that is no longer known, or has no order"
                : type.typeId() == Type.TypeID.FIXED && key.isPresent()
                    ? "is of type fixed, which Iceberg's libraries encode in different ways"
                    : null;
    return Optional.ofNullable(problem)
        .map(text -> "the partition field " + field.name() + " " + text);
  }

  Manifest.Range range(ManifestFile.PartitionFieldSummary summary) {
    Manifest.Value least = value(summary.lowerBound());
    if (BinaryValues.isFloating(type) && Boolean.TRUE.equals(summary.containsNaN())) {
      Manifest.Value nan = new Manifest.Value(SortKeys.of(Double.NaN), "NaN");
      return new Manifest.Range(
          summary.lowerBound() == null ? nan : least, nan, summary.containsNull());
    }
    return new Manifest.Range(least, value(summary.upperBound()), summary.containsNull());
  }

  @SuppressWarnings("unchecked") // A transform prints the values that it yields.
  private Manifest.Value value(@Nullable ByteBuffer bound) {
    byte[] bytes = ByteBuffers.toByteArray(bound);
    if (bytes == null || !BinaryValues.fits(type, bytes)) {
      return new Manifest.Value(SortKeys.ofNull(), "null");
    }
    Object value =
        type.typeId() == Type.TypeID.STRING
            ? new String(bytes, UTF_8)
            : Conversions.fromByteBuffer(type, bound);
    return new Manifest.Value(
        BinaryValues.key(type, bytes),
        ((Transform<?, Object>) field.transform()).toHumanString(type, value));
  }
}
