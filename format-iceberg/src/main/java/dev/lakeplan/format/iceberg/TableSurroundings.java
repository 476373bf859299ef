package dev.lakeplan.format.iceberg;

import dev.lakeplan.cleanup.iceberg.Surroundings;
import dev.lakeplan.cleanup.iceberg.Surroundings.Neighbour;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.lookahead.iceberg.IcebergPositions;
import java.io.Reader;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;

/**
 * A table's neighbours, and the consumers that {@code lakeplan tail} has stored for it.
 *
 * @param storage reaches the table's folder
 * @param warehouse its catalog, if it was found by name. Positions are then stored there.
 */
record TableSurroundings(
    FileIO storage, Optional<Warehouse> warehouse, Supplier<List<Neighbour>> others)
    implements Surroundings {
  private static final String CONSUMERS = "consumers";

  static TableSurroundings withoutCatalog(FileIO storage) {
    return new TableSurroundings(storage, Optional.empty(), List::of);
  }

  @Override
  public List<Neighbour> neighbours() {
    return others.get();
  }

  @Override
  public List<Reader> readers(TableMetadata table) {
    return Stream.concat(
            IcebergPositions.in(
                storage,
                Location.of(table.location()).resolve("_lakeplan").resolve(CONSUMERS),
                table)
                .stream(),
            warehouse.stream()
                .flatMap(
                    catalog ->
                        IcebergPositions.in(
                            catalog.storage(),
                            catalog.config().stateDirectory().resolve(CONSUMERS),
                            table)
                            .stream()))
        .map(position -> new Reader(position.consumer(), position.snapshotId()))
        .toList();
  }
}
