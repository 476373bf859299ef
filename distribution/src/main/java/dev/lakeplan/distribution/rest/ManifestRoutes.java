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
import dev.lakeplan.manifestsort.spi.ManifestTable;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/**
 * The routes that inspect and rewrite manifests. One runs at a time, since it may fill the
 * workspace.
 */
final class ManifestRoutes {
  static final String TABLE = "/v1/{prefix}/namespaces/{namespace}/tables/{table}";

  private final Warehouse warehouse;
  private final ManifestCompactor compactor;
  private final Semaphore turn = new Semaphore(1);

  ManifestRoutes(Warehouse warehouse, ManifestCompactor compactor) {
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
    return inTurn(call, table -> compactor.run(table, request));
  }

  private Reply inspect(Call call) {
    return inTurn(call, table -> compactor.inspect(table, Progress.NONE));
  }

  private Reply inTurn(Call call, Function<ManifestTable, Object> work) {
    ManifestTable table = IcebergManifests.of(warehouse.tables().loadTable(Names.table(call)));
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
