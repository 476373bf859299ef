package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.config.Key;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that opens a warehouse. */
final class WarehouseOptions {
  @Option(
      names = "--warehouse",
      paramLabel = "DIR",
      description = "Where the tables are. Default: ./warehouse")
  private @Nullable String warehouse;

  @Option(names = "--config", paramLabel = "FILE", description = "A properties file of settings.")
  private @Nullable Path configFile;

  @Option(
      names = "--allow-location",
      paramLabel = "LOCATION",
      description = "Another place where tables may lie. Repeatable.")
  @SuppressWarnings("FieldCanBeFinal") // picocli replaces it.
  private List<String> allowedLocations = new ArrayList<>();

  @Option(
      names = "--batch-size",
      paramLabel = "N",
      description = "Files in each page of a plan. Default: 1000")
  private @Nullable String batchSize;

  @Option(
      names = "--cache-dir",
      paramLabel = "DIR",
      description = "Where the manifest index is kept. Default: in the warehouse")
  private @Nullable String cacheDir;

  @Option(
      names = "--cache-size",
      paramLabel = "SIZE",
      description = "The index's limit on disk. Default: 10GiB")
  private @Nullable String cacheSize;

  @Option(
      names = "--spill-dir",
      paramLabel = "DIR",
      description = "Where sorts spill. Default: the system's temporary folder")
  private @Nullable String spillDir;

  @Option(
      names = "--single-writer",
      description = "Commit to a table on an object store without a lock: nothing else writes it.")
  private boolean singleWriter;

  @Nullable Path configFile() {
    return configFile;
  }

  /** The options that chose the warehouse, to repeat in another command. */
  String asArguments() {
    return (configFile == null ? "" : " --config " + Shell.quoted(configFile.toString()))
        + (warehouse == null ? "" : " --warehouse " + Shell.quoted(warehouse))
        + allowedLocations.stream()
            .map(location -> " --allow-location " + Shell.quoted(location))
            .collect(Collectors.joining());
  }

  void addTo(Flags flags) {
    flags
        .add(Key.WAREHOUSE, warehouse)
        .addAll(Key.ALLOWED_LOCATIONS, allowedLocations)
        .add(Key.BATCH_SIZE, batchSize)
        .add(Key.CACHE_DIR, cacheDir)
        .add(Key.CACHE_SIZE, cacheSize)
        .add(Key.SPILL_DIR, spillDir)
        .add(Key.SINGLE_WRITER, singleWriter ? "true" : null);
  }
}
