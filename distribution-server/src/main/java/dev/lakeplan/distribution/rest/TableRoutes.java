package dev.lakeplan.distribution.rest;

import static dev.lakeplan.distribution.server.Access.READ;
import static dev.lakeplan.distribution.server.Access.WRITE;

import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.fileio.StorageException;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.catalog.MultiTableCatalog;
import dev.lakeplan.iceberg.internal.catalog.MultiTableCatalog.Change;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTCatalogProperties.ScanPlanningMode;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/** The catalog's routes for tables. */
final class TableRoutes {
  private static final int TRANSACTION_ATTEMPTS = 10;

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final LocationRules locations;
  private final ServerConfig config;
  private final CommitTurns turns = new CommitTurns();

  TableRoutes(Warehouse warehouse, LocationRules locations, ServerConfig config) {
    this.warehouse = warehouse;
    this.catalog = warehouse.tables();
    this.locations = locations;
    this.config = config;
  }

  List<Route> routes() {
    return List.of(
        Route.of(Endpoint.V1_LIST_TABLES, READ, this::list),
        Route.of(Endpoint.V1_LOAD_TABLE, READ, this::load),
        Route.of(Endpoint.V1_TABLE_EXISTS, READ, this::exists),
        Route.of(Endpoint.V1_REPORT_METRICS, READ, this::acceptMetrics),
        Route.of(Endpoint.V1_CREATE_TABLE, WRITE, this::create),
        Route.of(Endpoint.V1_REGISTER_TABLE, WRITE, this::register),
        Route.of(Endpoint.V1_UPDATE_TABLE, WRITE, this::update),
        Route.of(Endpoint.V1_COMMIT_TRANSACTION, WRITE, this::commitTransaction),
        Route.of(Endpoint.V1_RENAME_TABLE, WRITE, this::rename),
        Route.of(Endpoint.V1_DELETE_TABLE, WRITE, this::drop));
  }

  private Reply list(Call call) {
    Paging page = Paging.of(call);
    return RestJson.reply(
        CatalogHandlers.listTables(catalog, Names.namespace(call), page.token(), page.size()));
  }

  private Reply load(Call call) {
    SnapshotMode snapshots =
        choice(call, "snapshots", "all", "refs") ? SnapshotMode.REFS : SnapshotMode.ALL;
    turns.beforeLoad(call, Names.table(call));
    try {
      return withPlanningMode(
          call, CatalogHandlers.loadTable(catalog, Names.table(call), snapshots));
    } catch (NotFoundException e) {
      // Iceberg's conformance suite holds catalogs to these words.
      throw e.getCause() instanceof StorageException missing
          ? new NotFoundException(
              e, "Failed to open input stream for file: %s, which is missing", missing.location())
          : e;
    }
  }

  private Reply exists(Call call) {
    warehouse.current(Names.table(call));
    return Reply.NO_CONTENT;
  }

  /** {@code ScanReports} reads them, for this catalog as for an upstream. */
  private Reply acceptMetrics(Call call) {
    call.body(); // An unread body would cost the client its connection.
    return Reply.NO_CONTENT;
  }

  private Reply create(Call call) {
    CreateTableRequest request = RestJson.read(call, CreateTableRequest.class);
    Namespace namespace = checkNew(call, request.name());
    LoadTableResponse staged = stage(namespace, request);
    check(TableIdentifier.of(namespace, request.name()), null, staged.tableMetadata());
    return withPlanningMode(
        call,
        request.stageCreate()
            ? staged
            : Commits.run(() -> CatalogHandlers.createTable(catalog, namespace, request)));
  }

  /** Staging writes nothing, so it also serves as the draft of a table that is created at once. */
  private LoadTableResponse stage(Namespace namespace, CreateTableRequest request) {
    try {
      // Staging would not show the catalog a location that the request chose, and that it refuses.
      catalog
          .buildTable(TableIdentifier.of(namespace, request.name()), request.schema())
          .withLocation(request.location());
      return CatalogHandlers.stageTableCreate(catalog, namespace, request);
    } catch (IllegalStateException e) {
      // Iceberg's way to refuse a schema that the format version cannot hold.
      throw new BadRequestException(e, "%s", e.getMessage());
    }
  }

  private Reply register(Call call) {
    RegisterTableRequest request = RestJson.read(call, RegisterTableRequest.class);
    Namespace namespace = checkNew(call, request.name());
    if (request.overwrite()) {
      throw new UnsupportedOperationException(
          "Registering with overwrite is not supported. Drop the table first, without purge");
    }
    locations.checkTableFile(request.metadataLocation());
    return withPlanningMode(
        call, Commits.run(() -> CatalogHandlers.registerTable(catalog, namespace, request)));
  }

  private Namespace checkNew(Call call, String name) {
    Namespace namespace =
        Names.checkNew(TableIdentifier.of(Names.namespace(call), name)).namespace();
    CatalogHandlers.namespaceExists(warehouse.namespaces(), namespace);
    return namespace;
  }

  private Reply update(Call call) {
    return RestJson.reply(
        commit(call, Names.table(call), RestJson.read(call, UpdateTableRequest.class)));
  }

  private Reply commitTransaction(Call call) {
    List<UpdateTableRequest> changes =
        RestJson.read(call, CommitTransactionRequest.class).tableChanges();
    if (changes.size() == 1) {
      commit(call, Names.existingTable(changes.get(0).identifier()), changes.get(0));
    } else {
      commitAll(changes);
    }
    return Reply.NO_CONTENT;
  }

  private void commitAll(List<UpdateTableRequest> requests) {
    List<TableIdentifier> tables =
        requests.stream().map(request -> Names.existingTable(request.identifier())).toList();
    if (!(catalog instanceof MultiTableCatalog database)) {
      throw new UnsupportedOperationException(
          "Multi-table transactions are not supported, because this catalog cannot commit them"
              + " atomically. Commit these one by one: "
              + tables);
    }
    if (Set.copyOf(tables).size() < tables.size()) {
      throw new BadRequestException("A transaction may name each table only once: %s", tables);
    }
    for (int attempt = 0; attempt < TRANSACTION_ATTEMPTS; attempt++) {
      List<Change> changes =
          requests.stream().map(request -> draft(request.identifier(), request)).toList();
      if (Commits.run(() -> database.commitAll(changes))) {
        return;
      }
    }
    throw new CommitFailedException("Cannot commit %s: other commits kept coming first", tables);
  }

  private LoadTableResponse commit(Call call, TableIdentifier table, UpdateTableRequest request) {
    return turns.commit(
        call,
        table,
        () -> {
          draft(table, request);
          return Commits.run(() -> CatalogHandlers.updateTable(catalog, table, request));
        });
  }

  private Change draft(TableIdentifier table, UpdateTableRequest request) {
    Change change;
    if (Commits.creates(request)) {
      Names.checkNew(table);
      CatalogHandlers.namespaceExists(warehouse.namespaces(), table.namespace());
      change = new Change(table, null, Commits.draftNew(request));
    } else {
      TableMetadata base = ((HasTableOperations) warehouse.current(table)).operations().current();
      change = new Change(table, base, Commits.draft(base, request));
    }
    check(table, change.base(), change.next());
    return change;
  }

  private void check(TableIdentifier table, @Nullable TableMetadata base, TableMetadata draft) {
    locations.check(draft);
    warehouse.checkCommit(table, base, draft);
    Commits.checkCodec(draft.properties());
  }

  private Reply rename(Call call) {
    RenameTableRequest request = RestJson.read(call, RenameTableRequest.class);
    warehouse.current(Names.existingTable(request.source()));
    Names.checkNew(request.destination());
    CatalogHandlers.renameTable(catalog, request);
    return Reply.NO_CONTENT;
  }

  private Reply drop(Call call) {
    TableIdentifier table = Names.table(call);
    if (choice(call, "purgeRequested", "false", "true")) {
      purge(table);
    } else {
      CatalogHandlers.dropTable(catalog, table);
    }
    return Reply.NO_CONTENT;
  }

  private void purge(TableIdentifier table) {
    warehouse.current(table); // Unreadable metadata fails here, before anything is dropped.
    try {
      CatalogHandlers.purgeTable(catalog, table);
    } catch (NotFoundException | ForbiddenException | IllegalArgumentException e) {
      throw new ServiceFailureException(
          e, "Dropped %s, but could not delete its files: %s", table, e.getMessage());
    }
  }

  /** The table's config wins over the client's own setting. */
  private Reply withPlanningMode(Call call, LoadTableResponse response) {
    TableMetadata table = response.tableMetadata();
    Optional<ScanPlanningMode> mode = call.planningMode(config, table.formatVersion());
    LoadTableResponse.Builder reply = LoadTableResponse.builder().withTableMetadata(table);
    mode.ifPresent(
        imposed -> reply.addConfig(RESTCatalogProperties.SCAN_PLANNING_MODE, imposed.modeName()));
    return RestJson.reply(reply.build());
  }

  /** Whether a query parameter with two values has the one that is not its default. */
  private static boolean choice(Call call, String parameter, String usual, String other) {
    String value = call.query(parameter).orElse(usual);
    if (!value.equalsIgnoreCase(usual) && !value.equalsIgnoreCase(other)) {
      throw new BadRequestException(
          "%s must be %s or %s, not '%s'", parameter, usual, other, value);
    }
    return value.equalsIgnoreCase(other);
  }
}
