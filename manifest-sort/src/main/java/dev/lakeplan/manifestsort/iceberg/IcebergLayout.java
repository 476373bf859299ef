package dev.lakeplan.manifestsort.iceberg;

import dev.lakeplan.manifestsort.spi.KeyField;
import dev.lakeplan.manifestsort.spi.TableLayout;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;

/** The fields of the current partition spec, and of those that live manifests have. */
final class IcebergLayout implements TableLayout {
  private static final int MAX_LISTED_COLUMNS = 30;

  private final Schema schema;
  private final Map<Integer, KeyField> fields = new LinkedHashMap<>();

  IcebergLayout(TableMetadata table, Set<Integer> specsInUse) {
    schema = table.schema();
    Stream<PartitionSpec> older =
        table.specs().stream()
            .filter(spec -> specsInUse.contains(spec.specId()))
            .sorted(Comparator.comparingInt(spec -> -spec.specId()));
    Stream.concat(Stream.of(table.spec()), older)
        .flatMap(spec -> spec.fields().stream())
        .filter(field -> !field.transform().isVoid())
        .forEach(
            field -> {
              boolean isBucket = field.transform().toString().startsWith("bucket[");
              fields.putIfAbsent(
                  field.fieldId(),
                  new KeyField(
                      isBucket ? KeyField.Kind.BUCKET : KeyField.Kind.PARTITION,
                      field.fieldId(),
                      field.name()));
            });
  }

  /** What a field is sorted as; empty for one that is always null. */
  Optional<KeyField> keyOf(PartitionField field) {
    return field.transform().isVoid()
        ? Optional.empty()
        : Optional.ofNullable(fields.get(field.fieldId()));
  }

  @Override
  public List<KeyField> partitions() {
    return fields.values().stream()
        .filter(field -> field.kind() == KeyField.Kind.PARTITION)
        .toList();
  }

  @Override
  public List<KeyField> buckets() {
    return fields.values().stream().filter(field -> field.kind() == KeyField.Kind.BUCKET).toList();
  }

  @Override
  public List<KeyField> bounds(String column) {
    Types.NestedField field = column.isEmpty() ? null : schema.findField(column);
    if (field == null) {
      throw new IllegalArgumentException(
          "it has no column '%s'. Its columns include %s"
              .formatted(
                  column,
                  schema.columns().stream()
                      .limit(MAX_LISTED_COLUMNS)
                      .map(Types.NestedField::name)
                      .collect(Collectors.joining(", "))));
    }
    if (!BinaryValues.isOrdered(field.type()) || schema.accessorForField(field.fieldId()) == null) {
      throw new IllegalArgumentException(
          "files have no bounds for "
              + column
              + ", which is of type "
              + field.type()
              + " or inside a list or map");
    }
    return List.of(
        new KeyField(KeyField.Kind.LOWER_BOUND, field.fieldId(), column),
        new KeyField(KeyField.Kind.UPPER_BOUND, field.fieldId(), column));
  }
}
