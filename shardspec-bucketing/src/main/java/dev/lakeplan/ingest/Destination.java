package dev.lakeplan.ingest;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.iceberg.internal.SupportedTables;
import dev.lakeplan.iceberg.internal.catalog.Namespaces;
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
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The table that a load goes into, which may be one that the load creates. */
final class Destination {
  /** The codecs that Parquet can write without a Hadoop installation. */
  private static final Set<String> CODECS =
      Set.of("zstd", "snappy", "gzip", "lz4_raw", "uncompressed");

  private final Supplier<Catalog> catalog;
  private final IngestRequest request;
  private final Table table;
  private final TableMetadata start;
  private final Map<String, String> properties;
  private @Nullable Transaction creation;

  /** Changes nothing yet. The schema is asked for only if there is no table. */
  Destination(Supplier<Catalog> catalog, IngestRequest request, Supplier<Schema> inferred) {
    this.catalog = catalog;
    this.request = request;
    this.properties = request.scheme == null ? Map.of() : Map.of(StoredShard.TABLE_MARK, "true");
    if (!(request.table instanceof TargetTable.Named named)) {
      table = ((TargetTable.Loaded) request.table).table();
    } else if (catalog.get().tableExists(named.name())) {
      table = catalog.get().loadTable(named.name());
    } else {
      creation = creation(named.name(), inferred.get());
      table = creation.table();
    }
    start = metadataOf(table);
    if (!isNew()) {
      checkExisting();
    }
  }

  private static TableMetadata metadataOf(Table table) {
    return ((HasTableOperations) table).operations().current();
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

  /** The table as the load found it, whatever has been committed since. */
  Table table() {
    return new BaseTable(new StaticTableOperations(start, table.io()), table.name());
  }

  boolean isNew() {
    return creation != null;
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
    SupportedTables.check(table, request.table.toString());
    String codec = start.property(TableProperties.PARQUET_COMPRESSION, "gzip");
    if (!CODECS.contains(codec.toLowerCase(Locale.ROOT))) {
      throw new UnsupportedOperationException(
          "%s asks for %s compression, which cannot be written. Set its %s to zstd, snappy or gzip"
              .formatted(request.table, codec, TableProperties.PARQUET_COMPRESSION));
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

  /**
   * Publishes everything at once. After any failure but a {@link CommitStateUnknownException}, the
   * table holds none of the files.
   */
  OptionalLong commit(List<DataFile> files, String load) {
    if (creation == null) {
      return OptionalLong.of(
          new LoadCommit(table, start, load, properties).publish(files, request.overwrite));
    }
    TableIdentifier name = ((TargetTable.Named) request.table).name();
    try {
      return create(creation, name, files, load);
    } catch (AlreadyExistsException | CommitFailedException e) {
      Table rival = tableAfter(e, name, load).orElseThrow(() -> e);
      OptionalLong own = LoadCommit.snapshotOf(load, metadataOf(rival));
      return own.isPresent() ? own : appendToRival(rival, files, load);
    }
  }

  /**
   * The table that exists after a refused creation. It may be this load's own, if the catalog sent
   * the creation twice, and Iceberg may then have deleted the load's manifests.
   */
  private Optional<Table> tableAfter(RuntimeException refusal, TableIdentifier name, String load) {
    try {
      if (!catalog.get().tableExists(name)) {
        return Optional.empty();
      }
      Table found = catalog.get().loadTable(name);
      OptionalLong own = LoadCommit.snapshotOf(load, metadataOf(found));
      if (own.isEmpty()
          || found
              .io()
              .newInputFile(found.snapshot(own.getAsLong()).manifestListLocation())
              .exists()) {
        return Optional.of(found);
      }
    } catch (RuntimeException e) {
      refusal.addSuppressed(e);
      throw LoadCommit.unknownOutcome(load, refusal);
    }
    throw new CommitStateUnknownException(
        "The catalog created %s but reported a failure, upon which Iceberg deleted the load's manifests. Drop the table, and load again"
            .formatted(name),
        refusal);
  }

  private OptionalLong appendToRival(Table rival, List<DataFile> files, String load) {
    if (request.overwrite || !isAsPlanned(rival)) {
      throw new AlreadyExistsException(
          "Nothing was loaded: another writer created %s meanwhile. Load again", request.table);
    }
    creation = null;
    return files.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(
            new LoadCommit(rival, metadataOf(rival), load, properties).publish(files, false));
  }

  private boolean isAsPlanned(Table rival) {
    return rival.schema().sameSchema(start.schema())
        && rival.spec().equals(start.spec())
        && rival.location().equals(start.location());
  }

  private OptionalLong create(
      Transaction transaction, TableIdentifier name, List<DataFile> files, String load) {
    properties.forEach((key, value) -> transaction.updateProperties().set(key, value).commit());
    if (!files.isEmpty()) {
      AppendFiles append = transaction.newAppend();
      files.forEach(append::appendFile);
      append.set(LoadCommit.LOAD_KEY, load).commit();
    }
    Namespaces.ensure(catalog.get(), name.namespace());
    Snapshot staged = transaction.table().currentSnapshot();
    try {
      transaction.commitTransaction();
    } catch (RuntimeException | Error e) {
      if (e instanceof CleanableFailure || e instanceof AlreadyExistsException) {
        throw e;
      }
      throw LoadCommit.unknownOutcome(load, e);
    }
    return staged == null ? OptionalLong.empty() : OptionalLong.of(staged.snapshotId());
  }
}
