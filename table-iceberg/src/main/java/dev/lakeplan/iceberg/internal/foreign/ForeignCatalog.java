package dev.lakeplan.iceberg.internal.foreign;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.CatalogFeature;
import dev.lakeplan.iceberg.IcebergFileIO;
import dev.lakeplan.iceberg.internal.catalog.CheckedOperations;
import dev.lakeplan.iceberg.internal.catalog.Purge;
import dev.lakeplan.iceberg.internal.catalog.WarehouseCatalog;
import dev.lakeplan.iceberg.internal.hadoop.HadoopLayoutOperations;
import dev.lakeplan.iceberg.internal.hadoop.VersionFiles;
import dev.lakeplan.iceberg.internal.io.ConfinedStorage;
import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/**
 * Any Iceberg catalog, kept to its metadata files. Its tables are handed out as plain ones with the
 * warehouse's file access, so they plan from manifests even where a REST catalog offers to plan: a
 * rewrite that is planned remotely loses rows.
 */
public final class ForeignCatalog implements WarehouseCatalog {
  private final Catalog catalog;
  private final ConfinedStorage storage;
  private final IcebergFileIO io;

  public ForeignCatalog(Catalog catalog, ConfinedStorage storage, IcebergFileIO io) {
    this.catalog = catalog;
    this.storage = storage;
    this.io = io;
  }

  @Override
  public String name() {
    return catalog.name();
  }

  @Override
  public boolean supports(CatalogFeature feature) {
    return switch (feature) {
      case NAMESPACES, NAMESPACE_PROPERTIES -> catalog instanceof SupportsNamespaces;
      case VIEWS -> catalog instanceof ViewCatalog;
      case RENAME, REGISTER -> true;
    };
  }

  @Override
  public ViewCatalog views() {
    if (catalog instanceof ViewCatalog views) {
      return views;
    }
    throw CatalogFeature.VIEWS.refusal();
  }

  @Override
  public Table current(TableIdentifier table) {
    return new BaseTable(
        new StaticTableOperations(loadTable(table).operations().current(), io), table.toString());
  }

  @Override
  public BaseTable loadTable(TableIdentifier table) {
    // A catalog may cache its tables. The REST client asks the server whether its copy still holds.
    if (!(catalog instanceof RESTCatalog)) {
      catalog.invalidateTable(table);
    }
    return confined(table, catalog.loadTable(table));
  }

  @Override
  public boolean tableExists(TableIdentifier table) {
    return catalog.tableExists(table);
  }

  private BaseTable confined(TableIdentifier name, Table table) {
    if (table instanceof BaseMetadataTable) {
      throw new NoSuchTableException("Table does not exist: %s", name);
    }
    if (!(table instanceof HasTableOperations loaded)) {
      throw new UnsupportedOperationException(
          "The catalog does not expose the metadata of " + name);
    }
    TableMetadata metadata = loaded.operations().current();
    check(Objects.requireNonNullElse(metadata.metadataFileLocation(), metadata.location()));
    return new BaseTable(confined(name, loaded.operations()), name.toString());
  }

  private TableOperations confined(TableIdentifier name, TableOperations operations) {
    TableOperations guarded =
        catalog instanceof RESTCatalog ? new RefAssertions(operations) : operations;
    return new CheckedOperations(
        new ConfirmedOperations(guarded), io, (base, next) -> checkCommit(name, base, next));
  }

  /**
   * The catalog writes the next metadata file, and deletes old ones, with file access of its own.
   */
  @Override
  public void checkCommit(TableIdentifier table, @Nullable TableMetadata base, TableMetadata next) {
    check(next.property(TableProperties.WRITE_METADATA_LOCATION, next.location() + "/metadata"));
    if (base != null && HadoopLayoutOperations.deletesOldVersions(next)) {
      Set<TableMetadata.MetadataLogEntry> kept = Set.copyOf(next.previousFiles());
      base.previousFiles().stream()
          .filter(entry -> !kept.contains(entry))
          .forEach(entry -> check(entry.file()));
    }
  }

  private void check(String location) {
    storage.checked(Location.of(location));
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return catalog.listTables(checked(namespace));
  }

  /** The catalog's own purge would delete whatever the manifests name. */
  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    TableMetadata last;
    try {
      last = loadTable(table).operations().current();
    } catch (NoSuchTableException e) {
      return false;
    } catch (NotFoundException e) {
      return catalog.dropTable(table, false);
    }
    Purge named = purge ? new Purge(io, last) : null;
    boolean dropped = catalog.dropTable(table, false);
    if (dropped && named != null) {
      // A new table of the same name would reuse the names of version files.
      named.delete(file -> !VersionFiles.isVersion(file));
    }
    return dropped;
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    catalog.renameTable(from, to);
  }

  @Override
  public Table registerTable(TableIdentifier table, String metadataFile) {
    check(metadataFile);
    return confined(table, catalog.registerTable(table, metadataFile));
  }

  @Override
  public TableBuilder buildTable(TableIdentifier table, Schema schema) {
    return new Builder(table, catalog.buildTable(table, schema));
  }

  /** In a catalog that keeps no namespaces, a table may be in any. */
  @Override
  public boolean namespaceExists(Namespace namespace) {
    return !supports(CatalogFeature.NAMESPACES) || namespaces().namespaceExists(checked(namespace));
  }

  @Override
  public void createNamespace(Namespace namespace, Map<String, String> properties) {
    namespaces().createNamespace(checked(namespace), properties);
  }

  @Override
  public List<Namespace> listNamespaces(Namespace parent) {
    return parent.isEmpty()
        ? namespaces().listNamespaces()
        : namespaces().listNamespaces(checked(parent));
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
    return new LinkedHashMap<>(namespaces().loadNamespaceMetadata(checked(namespace)));
  }

  @Override
  public boolean dropNamespace(Namespace namespace) {
    return namespaces().dropNamespace(checked(namespace));
  }

  @Override
  public boolean setProperties(Namespace namespace, Map<String, String> properties) {
    return namespaces().setProperties(checked(namespace), properties);
  }

  @Override
  public boolean removeProperties(Namespace namespace, Set<String> properties) {
    return namespaces().removeProperties(checked(namespace), properties);
  }

  private SupportsNamespaces namespaces() {
    if (catalog instanceof SupportsNamespaces namespaces) {
      return namespaces;
    }
    throw CatalogFeature.NAMESPACES.refusal();
  }

  /** Iceberg's Hadoop catalog takes a namespace such as "/etc" for an absolute path. */
  private Namespace checked(Namespace namespace) {
    if (!(catalog instanceof RESTCatalog)
        && Stream.of(namespace.levels())
            .anyMatch(level -> level.isEmpty() || level.contains("/") || level.endsWith(":"))) {
      throw new ForbiddenException(
          "The namespace '%s' is refused: the catalog could take it for a path", namespace);
    }
    return namespace;
  }

  @Override
  public void close() throws IOException {
    if (catalog instanceof Closeable closeable) {
      closeable.close();
    }
  }

  private final class Builder implements TableBuilder {
    private final TableIdentifier name;
    private TableBuilder builder;

    Builder(TableIdentifier name, TableBuilder builder) {
      this.name = name;
      this.builder = builder;
    }

    private Builder with(TableBuilder next) {
      builder = next;
      return this;
    }

    @Override
    public TableBuilder withPartitionSpec(PartitionSpec spec) {
      return with(builder.withPartitionSpec(spec));
    }

    @Override
    public TableBuilder withSortOrder(SortOrder order) {
      return with(builder.withSortOrder(order));
    }

    @Override
    public TableBuilder withLocation(@Nullable String location) {
      if (location != null) {
        check(location);
      }
      return with(builder.withLocation(location));
    }

    @Override
    public TableBuilder withProperties(Map<String, String> properties) {
      return with(builder.withProperties(properties));
    }

    @Override
    public TableBuilder withProperty(String key, String value) {
      return with(builder.withProperty(key, value));
    }

    @Override
    public Table create() {
      return confined(name, builder.create());
    }

    @Override
    public Transaction createTransaction() {
      return restarted(builder.createTransaction(), Transactions::createTableTransaction);
    }

    @Override
    public Transaction replaceTransaction() {
      return restarted(builder.replaceTransaction(), Transactions::replaceTableTransaction);
    }

    @Override
    public Transaction createOrReplaceTransaction() {
      return restarted(
          builder.createOrReplaceTransaction(), Transactions::createOrReplaceTableTransaction);
    }

    /** The same transaction, on operations that are confined. */
    private Transaction restarted(Transaction transaction, TransactionKind kind) {
      if (!(transaction instanceof BaseTransaction begun)) {
        throw new UnsupportedOperationException(
            "The catalog does not expose the metadata of " + name);
      }
      TableOperations operations = confined(name, begun.underlyingOps());
      return kind.begin(name.toString(), operations, begun.currentMetadata());
    }
  }

  private interface TransactionKind {
    Transaction begin(String table, TableOperations operations, TableMetadata start);
  }
}
