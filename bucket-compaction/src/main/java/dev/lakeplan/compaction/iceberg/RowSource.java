package dev.lakeplan.compaction.iceberg;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.DeleteFilter;
import org.apache.iceberg.data.DeleteLoader;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.deletes.DeleteCounter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PartitionUtil;
import org.jspecify.annotations.Nullable;

/**
 * Reads the live rows of data files, in Iceberg's internal representation. It serves one thread.
 */
final class RowSource {
  private final Table table;
  private final Schema schema;
  private final DeleteLoader deletes;

  RowSource(Table table, Schema schema, long memoryBytes) {
    this.table = table;
    this.schema = schema;
    Cache<String, Object> loaded =
        Caffeine.newBuilder().softValues().executor(Runnable::run).build();
    this.deletes =
        new BaseDeleteLoader(file -> table.io().newInputFile(file)) {
          @Override
          protected boolean canCache(long size) {
            return size < memoryBytes;
          }

          @Override
          @SuppressWarnings("unchecked") // A key is a delete file, which always loads as one type.
          protected <V> V getOrLoad(String key, Supplier<V> value, long size) {
            return (V) loaded.get(key, unused -> value.get());
          }
        };
  }

  static boolean canRead(FileScanTask file) {
    return file.file().format() != FileFormat.ORC
        && file.deletes().stream().noneMatch(delete -> delete.format() == FileFormat.ORC);
  }

  /** The rows start with the schema's columns. What only deletes need comes after them. */
  CloseableIterable<StructLike> read(FileScanTask file) {
    DeleteFilter<StructLike> filter =
        new DeleteFilter<>(
            file.file().location(),
            file.deletes(),
            this::fieldInAnySchema,
            schema,
            new DeleteCounter(),
            true) {
          @Override
          protected StructLike asStructLike(StructLike row) {
            return row;
          }

          @Override
          protected InputFile getInputFile(String location) {
            return table.io().newInputFile(location);
          }

          @Override
          protected DeleteLoader newDeleteLoader() {
            return deletes;
          }
        };
    return filter.filter(open(file, filter.requiredSchema()));
  }

  /** A nested field that was dropped is not found, since it would be read as a column of nulls. */
  private Types.@Nullable NestedField fieldInAnySchema(int id) {
    return table.schemas().values().stream()
        .sorted(Comparator.comparingInt(each -> -each.schemaId()))
        .map(each -> each.asStruct().field(id))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private CloseableIterable<StructLike> open(FileScanTask file, Schema projection) {
    InputFile input = table.io().newInputFile(file.file());
    Optional<NameMapping> names =
        Optional.ofNullable(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
            .map(NameMappingParser::fromJson);
    if (file.file().format() == FileFormat.PARQUET) {
      Parquet.ReadBuilder rows =
          Parquet.read(input)
              .project(projection)
              .createReaderFunc(
                  stored ->
                      InternalReader.create(projection, stored, PartitionUtil.constantsMap(file)));
      names.ifPresent(rows::withNameMapping);
      return rows.build();
    }
    Avro.ReadBuilder rows =
        Avro.read(input)
            .project(projection)
            .createResolvingReader(
                expected ->
                    PlannedDataReader.create(
                        expected,
                        PartitionUtil.constantsMap(
                            file, IdentityPartitionConverters::convertConstant)));
    names.ifPresent(rows::withNameMapping);
    return CloseableIterable.transform(
        rows.<Record>build(),
        row -> (StructLike) requireNonNull(GenericValues.toInternal(projection.asStruct(), row)));
  }
}
