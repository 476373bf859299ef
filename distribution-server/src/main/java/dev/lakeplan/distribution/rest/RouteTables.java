package dev.lakeplan.distribution.rest;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.iceberg.IcebergFormat;
import dev.lakeplan.iceberg.Warehouse;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** The table in a call's path, for the routes that work on a {@link FormatTable}. */
record RouteTables(
    TableSource source,
    IcebergFormat iceberg,
    Provider<Warehouse> warehouse,
    FileIO storage,
    Settings settings) {
  @Inject
  RouteTables {}

  /** The table of a route that only reads, and takes no parameters. */
  FormatTable read(Call call) {
    call.checkQueryNames(List.of());
    return ofCaller(call, source.current(call));
  }

  /** The table that a caller has loaded, with no more access to storage than that caller has. */
  FormatTable ofCaller(Call call, Table loaded) {
    return settings.frontsUpstream()
        ? iceberg.inspect(loaded, source.storageOf(loaded, storage))
        : iceberg.open(warehouse.get(), Names.table(call));
  }

  /**
   * The table as the server itself reaches it, once the caller has shown the right to it. Work that
   * deletes files must see the whole catalog, and a queued job outlives its caller's token.
   */
  FormatTable ofServer(Call call, boolean changes) {
    Table seen = changes ? source.writable(call) : source.current(call);
    if (!settings.frontsUpstream()) {
      return iceberg.open(warehouse.get(), Names.table(call));
    } else if (changes && seen.currentSnapshot() == null) {
      throw new ForbiddenException(
          "%s has no snapshot, so the upstream catalog cannot be asked whether you may change it",
          seen.name());
    }
    try {
      FormatTable own =
          iceberg.open(warehouse.get(), TableIdentifier.parse(TableSource.nameIn(call)));
      if (own.uuid()
          .equals(Optional.ofNullable(((HasTableOperations) seen).operations().current().uuid()))) {
        return own;
      }
      throw new NoSuchTableException("They find another table by that name");
    } catch (RuntimeException e) {
      throw new UnsupportedOperationException(
          "This needs the server's own credentials for the upstream catalog, and they do not reach %s: %s"
              .formatted(seen.name(), Assembly.unwrapped(e).getMessage()),
          e);
    }
  }
}
