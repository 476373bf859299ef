package dev.lakeplan.distribution.rest;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.manifestsort.PassRequest;
import dev.lakeplan.manifestsort.iceberg.IcebergManifests;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/**
 * The routes that inspect and rewrite manifests. One runs at a time, since it may fill the
 * workspace.
 */
final class ManifestRoutes {
  static final String TABLE = "/v1/{prefix}/namespaces/{namespace}/tables/{table}";

  private final Warehouse warehouse;
  private final ManifestCompactor compactor;
  private final TableInspection.Maker inspections;
  private final Semaphore turn = new Semaphore(1);

  ManifestRoutes(
      Warehouse warehouse, ManifestCompactor compactor, TableInspection.Maker inspections) {
    this.inspections = inspections;
    this.warehouse = warehouse;
    this.compactor = compactor;
  }

  List<Route> routes() {
    return List.of(
        new Route("POST", TABLE + "/compact-manifests", Access.WRITE, this::compact),
        new Route("GET", TABLE + "/inspect", Access.READ, this::inspect));
  }

  private Reply compact(Call call) {
    PassRequest request = ReportJson.read(call, PassArguments.class).toRequest();
    return inTurn(call, table -> compactor.run(IcebergManifests.of(table), request));
  }

  private Reply inspect(Call call) {
    return inTurn(call, table -> inspections.of(table, Progress.NONE));
  }

  private Reply inTurn(Call call, Function<Table, Object> work) {
    Table table = warehouse.tables().loadTable(Names.table(call));
    if (!turn.tryAcquire()) {
      throw new ServiceUnavailableException(
          "The server is inspecting or rewriting manifests already. Try again");
    }
    try {
      return ReportJson.reply(work.apply(table));
    } finally {
      turn.release();
    }
  }
}
