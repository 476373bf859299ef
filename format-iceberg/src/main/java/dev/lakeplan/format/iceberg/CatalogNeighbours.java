package dev.lakeplan.format.iceberg;

import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.cleanup.iceberg.Surroundings.Neighbour;
import dev.lakeplan.fileio.TransientStorageException;
import dev.lakeplan.iceberg.CatalogFeature;
import dev.lakeplan.iceberg.Warehouse;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.jspecify.annotations.Nullable;

/**
 * Where all tables of a catalog lie. A round of upkeep asks once for each table, so an answer is
 * used again for ten times as long as it took to find. That matters only in a large catalog.
 */
final class CatalogNeighbours {
  private static final int PARALLEL_LOADS = 8;
  private static final int REUSE = 10;
  private static final Duration QUICK = Duration.ofSeconds(1);

  private List<Neighbour> known = List.of();
  private @Nullable Warehouse asked;
  private long validUntil = System.nanoTime();

  synchronized List<Neighbour> of(Warehouse warehouse, TableIdentifier table) {
    long start = System.nanoTime();
    if (start - validUntil >= 0 || !warehouse.equals(asked)) {
      Queue<Neighbour> found = new ConcurrentLinkedQueue<>();
      Workers.forEach(
          warehouse.supports(CatalogFeature.NAMESPACES)
              ? TableNames.matching(warehouse, "*")
              : warehouse.tables().listTables(table.namespace()),
          Cores.orAtMost(PARALLEL_LOADS),
          () -> each -> describe(warehouse, each).ifPresent(found::add));
      known = List.copyOf(found);
      asked = warehouse;
      long took = System.nanoTime() - start;
      validUntil = took < QUICK.toNanos() ? start : start + took + REUSE * took;
    }
    return known.stream().filter(other -> !other.name().equals(table.toString())).toList();
  }

  /** A table that is broken or closed to us must not stop the others. An outage must. */
  private static Optional<Neighbour> describe(Warehouse warehouse, TableIdentifier table) {
    try {
      return Optional.of(Neighbour.of(table.toString(), () -> warehouse.current(table)));
    } catch (NoSuchTableException
        | NotFoundException
        | ServiceFailureException
        | ForbiddenException
        | UnsupportedOperationException
        | IllegalArgumentException e) {
      return Optional.empty();
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof TransientStorageException) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
