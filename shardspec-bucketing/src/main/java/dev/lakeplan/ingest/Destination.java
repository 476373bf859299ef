package dev.lakeplan.ingest;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.shards.iceberg.internal.KeyText;
import dev.lakeplan.shards.iceberg.internal.StoredShard;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReplacePartitions;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The table that a load goes into, within the transaction that will publish it. */
final class Destination {
  private static final String LOAD_KEY = "lakeplan.load";

  private final Supplier<Catalog> catalog;
  private final IngestRequest request;
  private final Transaction transaction;
  private final boolean isNew;

  /** Changes nothing yet. The schema is asked for only if there is no table. */
  Destination(Supplier<Catalog> catalog, IngestRequest request, Supplier<Schema> inferred) {
    this.catalog = catalog;
    this.request = request;
    if (request.table instanceof Target.Named named) {
      isNew = !catalog.get().tableExists(named.name());
      transaction =
          isNew
              ? creation(named.name(), inferred.get())
              : catalog.get().loadTable(named.name()).newTransaction();
    } else {
      isNew = false;
      transaction = ((Target.Loaded) request.table).table().newTransaction();
    }
    if (!isNew) {
      checkExisting();
    }
  }

  private Transaction creation(TableIdentifier name, Schema schema) {
    boolean hasNanos =
        TypeUtil.find(schema, type -> type.typeId() == Type.TypeID.TIMESTAMP_NANO) != null;
    return catalog
        .get()
        .buildTable(name, schema)
        .withPartitionSpec(specFor(schema))
        .withProperty(TableProperties.FORMAT_VERSION, hasNanos ? "3" : "2")
        .withProperty(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full")
        .createTransaction();
  }

  Table table() {
    return transaction.table();
  }

  boolean isNew() {
    return isNew;
  }

  private PartitionSpec specFor(Schema schema) {
    if (request.timeColumn == null) {
      return PartitionSpec.unpartitioned();
    }
    String column = find(schema, request.timeColumn);
    Type type = schema.findType(column);
    if (!Transforms.day().canTransform(type)
        || (request.granularity == IngestRequest.Granularity.HOUR
            && type.typeId() == Type.TypeID.DATE)) {
      throw new InvalidOptionsException(
          "The time column %s is of type %s. It must be a timestamp, or for a day or longer a date"
              .formatted(column, type));
    }
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    IngestRequest.Granularity length =
        Objects.requireNonNullElse(request.granularity, IngestRequest.Granularity.DAY);
    String name = column + "_" + length.name().toLowerCase(Locale.ROOT);
    while (schema.findField(name) != null) {
      name += "_";
    }
    return (switch (length) {
          case HOUR -> spec.hour(column, name);
          case DAY -> spec.day(column, name);
          case MONTH -> spec.month(column, name);
          case YEAR -> spec.year(column, name);
        })
        .build();
  }

  private void checkExisting() {
    Table table = table();
    if (TableUtil.formatVersion(table) > 3
        || table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      throw new UnsupportedOperationException(
          request.table + " is encrypted, or of a format version after 3, which is not supported");
    }
    if (request.timeColumn != null) {
      int id = table.schema().findField(find(table.schema(), request.timeColumn)).fieldId();
      String wanted =
          request.granularity == null
              ? "hour|day|month|year|identity"
              : request.granularity.name().toLowerCase(Locale.ROOT);
      if (table.spec().fields().stream()
          .noneMatch(
              field -> field.sourceId() == id && field.transform().toString().matches(wanted))) {
        throw new InvalidOptionsException(
            "%s is partitioned by %s, and a load follows that. Leave out the time column and granularity"
                .formatted(request.table, partitioning()));
      }
    }
    Snapshot current = table.currentSnapshot();
    if (request.overwrite
        && current != null
        && table.spec().isPartitioned()
        && current.dataManifests(table.io()).stream()
            .anyMatch(
                manifest ->
                    manifest.partitionSpecId() != table.spec().specId()
                        && (manifest.hasAddedFiles() || manifest.hasExistingFiles()))) {
      throw new InvalidOptionsException(
          request.table
              + " has files of an older partitioning, whose rows an overwrite would leave in place. Rewrite them first");
    }
  }

  List<String> partitioning() {
    return table().spec().fields().stream()
        .filter(field -> !field.transform().isVoid())
        .map(
            field ->
                field.transform() + "(" + table().schema().findColumnName(field.sourceId()) + ")")
        .toList();
  }

  Map<String, StoredShard.Column> shardColumns() {
    Schema schema = table().schema();
    Map<String, StoredShard.Column> columns = new LinkedHashMap<>();
    for (String dimension : request.dimensions) {
      String name = find(schema, dimension);
      Types.NestedField field = schema.findField(name);
      if (!new KeyText(field.type()).isSupported()
          || schema.accessorForField(field.fieldId()) == null) {
        throw new InvalidOptionsException(
            "Cannot shard by %s: it is of type %s, or inside a list or map. Floating-point and nested types have no stable key"
                .formatted(name, field.type()));
      }
      if (columns.put(name, new StoredShard.Column(field.fieldId(), field.type().toString()))
          != null) {
        throw new InvalidOptionsException("The column " + name + " is named twice to shard by");
      }
    }
    return columns;
  }

  /** A column may be named as its file's header has it. */
  private static String find(Schema schema, String name) {
    Collection<String> names = schema.idToName().values();
    List<String> alike = names.stream().filter(each -> folded(each).equals(folded(name))).toList();
    if (names.contains(name) || alike.size() == 1) {
      return names.contains(name) ? name : alike.get(0);
    }
    throw new InvalidOptionsException(
        "There is no column '%s'. The columns are %s"
            .formatted(
                name,
                schema.columns().stream()
                    .map(Types.NestedField::name)
                    .collect(Collectors.joining(", "))));
  }

  private static String folded(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}.]", "");
  }

  /** Adds the files to the transaction. Nothing is visible yet, whatever happens. */
  void stage(List<DataFile> files, String load) {
    if (request.scheme != null && !table().properties().containsKey(StoredShard.TABLE_MARK)) {
      transaction.updateProperties().set(StoredShard.TABLE_MARK, "true").commit();
    }
    if (request.overwrite && !isNew) {
      ReplacePartitions replace =
          transaction
              .newReplacePartitions()
              .validateNoConflictingData()
              .validateNoConflictingDeletes();
      int specs = table().specs().size();
      replace.validateWith(
          ancestors -> {
            ValidationException.check(
                table().specs().size() == specs,
                "The partitioning of %s changed during the load",
                request.table);
            return true;
          });
      Optional.ofNullable(table().currentSnapshot())
          .ifPresent(read -> replace.validateFromSnapshot(read.snapshotId()));
      files.forEach(replace::addFile);
      replace.set(LOAD_KEY, load).commit();
    } else if (!files.isEmpty()) {
      AppendFiles append = transaction.newAppend();
      files.forEach(append::appendFile);
      append.set(LOAD_KEY, load).commit();
    }
    if (isNew
        && request.table instanceof Target.Named named
        && catalog.get() instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(named.name().namespace())) {
      namespaces.createNamespace(named.name().namespace());
    }
  }

  /** Publishes everything at once. */
  OptionalLong commit() {
    Snapshot staged = table().currentSnapshot();
    transaction.commitTransaction();
    return staged == null ? OptionalLong.empty() : OptionalLong.of(staged.snapshotId());
  }
}
