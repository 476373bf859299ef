package dev.lakeplan.iceberg.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import dev.lakeplan.iceberg.CatalogFeature;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.iceberg.internal.catalog.MetadataCache;
import dev.lakeplan.iceberg.internal.catalog.MetadataWriteException;
import dev.lakeplan.iceberg.internal.catalog.MultiTableCatalog;
import dev.lakeplan.iceberg.internal.catalog.Purge;
import dev.lakeplan.iceberg.internal.catalog.WarehouseCatalog;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import dev.lakeplan.iceberg.internal.jdbc.TablePointer.Move;
import dev.lakeplan.iceberg.internal.metadata.MetadataReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcViewOperations;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.apache.iceberg.view.View;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.apache.iceberg.view.ViewOperations;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's JDBC catalog, with a way to read a table that costs one query while it is unchanged.
 */
public final class PointerCatalog extends JdbcCatalog
    implements WarehouseCatalog, MultiTableCatalog {
  private final CatalogDatabase database;
  private final FileIO io;
  private final Cache<TableIdentifier, TableMetadata> parsed =
      MetadataCache.of(metadata -> metadata);

  private PointerCatalog(CatalogDatabase database, FileIO io) {
    super(properties -> io, properties -> database.connections(), true);
    this.database = database;
    this.io = io;
  }

  /** Connects to the database, and creates the catalog's tables if they are missing. */
  public static PointerCatalog open(WarehouseConfig config, FileIO io) {
    CatalogDatabase database = CatalogDatabase.connect(config);
    PointerCatalog catalog = new PointerCatalog(database, io);
    try {
      database.setUp(() -> catalog.initialize(database.catalogName(), database.properties()));
    } catch (RuntimeException e) {
      database.connections().close();
      throw e;
    }
    return catalog;
  }

  @Override
  public boolean supports(CatalogFeature feature) {
    return true;
  }

  @Override
  public ViewCatalog views() {
    return this;
  }

  @Override
  public void createNamespace(Namespace namespace, Map<String, String> properties) {
    try {
      super.createNamespace(namespace, properties);
    } catch (UncheckedSQLException e) {
      // Iceberg looks and then inserts, and another process may come between.
      if (namespaceExists(namespace)) {
        throw new AlreadyExistsException(e, "Namespace already exists: %s", namespace);
      }
      throw e;
    }
  }

  @Override
  public Table current(TableIdentifier table) {
    TableMetadata metadata =
        metadata(table)
            .orElseThrow(() -> new NoSuchTableException("Table does not exist: %s", table));
    return new BaseTable(new StaticTableOperations(metadata, io), table.toString());
  }

  /** As Iceberg does it, but its parser needs several times the memory for a long history. */
  @Override
  public Table registerTable(TableIdentifier table, String metadataFile) {
    if (table == null
        || !isValidIdentifier(table)
        || metadataFile == null
        || metadataFile.isEmpty()
        || tableExists(table)) {
      return super.registerTable(table, metadataFile); // Which says what is wrong.
    }
    TableOperations operations = newTableOps(table);
    operations.commit(null, MetadataReader.read(io.newInputFile(metadataFile)));
    return new BaseTable(operations, fullTableName(name(), table), metricsReporter());
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    List<String> derived = purge ? derivedFiles(table) : List.of();
    boolean dropped = super.dropTable(table, purge);
    if (dropped) {
      derived.forEach(file -> IoFailures.deleteUnused(io, file));
    }
    return dropped;
  }

  private List<String> derivedFiles(TableIdentifier table) {
    try {
      return metadata(table).map(last -> Purge.derivedFiles(io, last)).orElse(List.of());
    } catch (NotFoundException | ForbiddenException e) {
      return List.of(); // Iceberg still drops a table whose metadata or folder is out of reach.
    }
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return operations(table, () -> metadata(table));
  }

  private PointerOperations operations(
      TableIdentifier table, Supplier<Optional<TableMetadata>> latest) {
    return new PointerOperations(pointer(table), io, latest, super.newTableOps(table));
  }

  private TablePointer pointer(TableIdentifier table) {
    return new TablePointer(database, table, "TABLE");
  }

  @Override
  protected ViewOperations newViewOps(TableIdentifier view) {
    return new JdbcViewOperations(database.connections(), io, name(), view, database.properties()) {
      @Override
      protected void doCommit(@Nullable ViewMetadata base, ViewMetadata metadata) {
        try {
          super.doCommit(base, metadata);
        } catch (RuntimeException e) {
          throw MetadataWriteException.ifOfStorage(e, base == null);
        }
      }
    };
  }

  @Override
  public boolean commitAll(List<Change> changes) {
    List<Move> moves = new ArrayList<>();
    try {
      changes.forEach(change -> moves.add(prepare(change)));
    } catch (RuntimeException e) {
      discard(moves);
      throw e;
    }
    if (!TablePointer.moveAll(database, moves)) {
      discard(moves);
      return false;
    }
    changes.forEach(
        change -> CatalogUtil.deleteRemovedMetadataFiles(io, change.base(), change.next()));
    return true;
  }

  private Move prepare(Change change) {
    TableIdentifier table = change.table();
    TableMetadata base = change.base();
    if (base == null
        && (pointer(table).read().isPresent()
            || new TablePointer(database, table, "VIEW").read().isPresent())) {
      throw new AlreadyExistsException("A table or view already exists: %s", table);
    }
    String from = base == null ? null : base.metadataFileLocation();
    return new Move(
        pointer(table),
        from,
        from != null && change.next().changes().isEmpty()
            ? from
            : operations(table, () -> Optional.ofNullable(base)).write(change.next()));
  }

  private void discard(List<Move> moves) {
    moves.stream()
        .filter(move -> !move.to().equals(move.from()))
        .forEach(move -> IoFailures.deleteUnused(io, move.to()));
  }

  /** Whoever loads a table goes on to read its files, so one that has lost them is not served. */
  @Override
  public Table loadTable(TableIdentifier table) {
    TableMetadata known = parsed.getIfPresent(table);
    if (known != null && !io.newInputFile(known.metadataFileLocation()).exists()) {
      parsed.invalidate(table);
    }
    Table loaded = super.loadTable(table);
    // Messages name a table as its users do, without the catalog.
    return loaded instanceof BaseTable base
        ? new BaseTable(base.operations(), table.toString(), base.reporter())
        : loaded;
  }

  @Override
  public View loadView(TableIdentifier view) {
    // Iceberg retries an unreadable metadata file for over a minute. This fails at once.
    new TablePointer(database, view, "VIEW")
        .read()
        .ifPresent(location -> parse(location, ViewMetadataParser::read));
    return super.loadView(view);
  }

  private Optional<TableMetadata> metadata(TableIdentifier table) {
    Optional<String> pointer = pointer(table).read();
    if (pointer.isEmpty()) {
      parsed.invalidate(table);
      return Optional.empty();
    }
    String location = pointer.get();
    TableMetadata known = parsed.getIfPresent(table);
    if (known != null && isAt(known, location)) {
      return Optional.of(known);
    }
    return Optional.of(
        parsed
            .asMap()
            .compute(
                table,
                (key, old) ->
                    old != null && isAt(old, location)
                        ? old
                        : parse(location, MetadataReader::read)));
  }

  private static boolean isAt(TableMetadata metadata, String location) {
    return location.equals(metadata.metadataFileLocation());
  }

  private <T> T parse(String location, Function<InputFile, T> parser) {
    try {
      return parser.apply(io.newInputFile(location));
    } catch (IllegalArgumentException | UncheckedIOException e) {
      Throwable reason =
          e instanceof UncheckedIOException && e.getCause() != null ? e.getCause() : e;
      throw new UncheckedIOException(
          "Cannot read the metadata file " + location + ": " + reason.getMessage(),
          reason instanceof IOException failure ? failure : new IOException(reason));
    }
  }
}
