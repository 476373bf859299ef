package dev.lakeplan.benchmarks;

import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.testing.AwkwardTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;

/** Iceberg's REST client with its default settings, which plans for itself. */
final class RestClient implements AutoCloseable {
  private static final AtomicLong FILES = new AtomicLong();

  private final SessionCatalog.SessionContext session = SessionCatalog.SessionContext.createEmpty();
  private final RESTSessionCatalog catalog;

  RestClient(String url, Warehouse warehouse) {
    catalog =
        new RESTSessionCatalog(
            config -> HTTPClient.builder(config).uri(url).build(),
            (context, config) -> warehouse.io());
    catalog.initialize("writer", Map.of("uri", url));
  }

  Table load(TableIdentifier name) {
    return catalog.loadTable(session, name);
  }

  /**
   * Appends one file, and returns it as a plan would have it, or nothing if the commit ran out of
   * retries.
   */
  static Answer append(Table table) {
    DataFile file = AwkwardTables.file(table, FILES.incrementAndGet()).build();
    try {
      table.newAppend().appendFile(file).commit();
      return Answer.of(file.location(), List.of());
    } catch (CommitFailedException e) {
      return Answer.EMPTY;
    }
  }

  @Override
  public void close() {
    try {
      catalog.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
