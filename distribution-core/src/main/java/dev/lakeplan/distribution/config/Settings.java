package dev.lakeplan.distribution.config;

import dev.lakeplan.batch.Workspace;
import dev.lakeplan.fileio.FileIOProvider;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.planner.core.internal.UserIndex;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.rest.RESTCatalogProperties.ScanPlanningMode;
import org.jspecify.annotations.Nullable;

/** Everything that can be configured. */
public record Settings(
    WarehouseConfig warehouse,
    PlannerConfig planner,
    ServerConfig server,
    AccessConfig access,
    Operations operations,
    Workspace workspace,
    boolean singleWriter,
    UpkeepConfig upkeep) {
  /** Settings with the defaults for upkeep. */
  public Settings(
      WarehouseConfig warehouse,
      PlannerConfig planner,
      ServerConfig server,
      AccessConfig access,
      Operations operations,
      Workspace workspace,
      boolean singleWriter) {
    this(
        warehouse,
        planner,
        server,
        access,
        operations,
        workspace,
        singleWriter,
        UpkeepConfig.defaults());
  }

  /**
   * Reads the settings. Flags win over {@code LAKEPLAN_*} variables, and those over the file.
   *
   * @param file the properties file; if null, the one that {@code LAKEPLAN_CONFIG} names, if any
   * @param storage the backends, which have settings of their own
   * @throws InvalidSettingsException with every mistake
   */
  public static Settings load(
      @Nullable Path file,
      Map<String, String> environment,
      Map<Key, List<String>> flags,
      List<FileIOProvider> storage) {
    RawSettings raw = new RawSettings(storage);
    Optional.ofNullable(file)
        .or(() -> Optional.ofNullable(environment.get(RawSettings.CONFIG_VARIABLE)).map(Path::of))
        .ifPresent(raw::addFile);
    raw.addEnvironment(environment);
    raw.addFlags(flags);
    return parse(raw, environment, storage);
  }

  /**
   * Reads settings that a program gives. No variable and no file is read.
   *
   * @param properties the settings, by the names that they have in a properties file
   * @param storage the backends, which have settings of their own
   * @throws InvalidSettingsException with every mistake
   */
  public static Settings of(Map<String, String> properties, List<FileIOProvider> storage) {
    RawSettings raw = new RawSettings(storage);
    raw.addProperties(properties, "");
    return parse(raw, Map.of(), storage);
  }

  /** Reads what {@link #toTaskSettings} wrote. The environment only places the default index. */
  public static Settings fromTaskSettings(
      Map<String, String> sent, Map<String, String> environment, List<FileIOProvider> storage) {
    RawSettings raw = new RawSettings(List.of());
    sent.forEach(
        (name, text) -> {
          if (name.startsWith(RawSettings.CATALOG_PROPERTY)) {
            raw.catalogProperties()
                .put(name.substring(RawSettings.CATALOG_PROPERTY.length()), text);
          } else {
            raw.addFlags(Map.of(Key.valueOf(name), text.lines().toList()));
          }
        });
    return parse(raw, environment, storage);
  }

  /**
   * What a batch job's task needs of these, as text. Another machine keeps its own default folders.
   */
  public Map<String, String> toTaskSettings(boolean sameMachine) {
    Map<String, String> sent = new HashMap<>();
    warehouse
        .catalogProperties()
        .forEach((name, text) -> sent.put(RawSettings.CATALOG_PROPERTY + name, text));
    sent.put(Key.WAREHOUSE.name(), warehouse.location().toString());
    sent.put(
        Key.ALLOWED_LOCATIONS.name(),
        warehouse.allowedLocations().stream()
            .map(Location::toString)
            .collect(Collectors.joining("\n")));
    sent.put(Key.CACHE_SIZE.name(), Long.toString(planner.cacheBytes()));
    sent.put(Key.SINGLE_WRITER.name(), Boolean.toString(singleWriter));
    if (sameMachine) {
      planner
          .cacheDirectory()
          .ifPresent(folder -> sent.put(Key.CACHE_DIR.name(), folder.toAbsolutePath().toString()));
    }
    if (!workspace.spillFolder().equals(Workspace.defaults().spillFolder())) {
      sent.put(Key.SPILL_DIR.name(), workspace.spillFolder().toAbsolutePath().toString());
    }
    return sent;
  }

  private static Settings parse(
      RawSettings raw, Map<String, String> environment, List<FileIOProvider> storage) {
    WarehouseConfig warehouse = warehouse(raw);
    Settings settings =
        new Settings(
            warehouse,
            planner(raw, defaultIndex(warehouse, environment)),
            server(raw),
            AccessConfig.parse(raw, isRest(warehouse)),
            Operations.parse(raw),
            workspace(raw),
            raw.value(Key.SINGLE_WRITER, Boolean.class),
            UpkeepConfig.parse(raw));
    raw.reportMistakes(StorageMistakes.in(warehouse, storage));
    return settings;
  }

  /** Whether the catalog is another REST catalog, to which the server forwards its callers. */
  public boolean frontsUpstream() {
    return isRest(warehouse);
  }

  private static boolean isRest(WarehouseConfig warehouse) {
    return "rest".equalsIgnoreCase(warehouse.catalogProperties().get("type"));
  }

  /** The values among these settings that must not be shown. */
  public Secrets secrets() {
    return Secrets.among(warehouse.catalogProperties());
  }

  private static WarehouseConfig warehouse(RawSettings raw) {
    return new WarehouseConfig(
        raw.value(Key.WAREHOUSE, Location.class),
        raw.list(Key.ALLOWED_LOCATIONS, Location.class),
        raw.catalogProperties());
  }

  /** The same, for work on a table by its location, which must leave no warehouse folder behind. */
  public Settings outsideWarehouse(Map<String, String> environment) {
    boolean isDefault =
        planner.cacheDirectory().equals(Optional.of(defaultIndex(warehouse, environment)));
    return isDefault
        ? new Settings(
            warehouse,
            planner.withCacheDirectory(UserIndex.folder(environment)),
            server,
            access,
            operations,
            workspace,
            singleWriter,
            upkeep)
        : this;
  }

  /** The same, with an empty catalog that leaves nothing on disk. */
  public Settings withCatalogInMemory() {
    Map<String, String> properties = new HashMap<>(warehouse.catalogProperties());
    properties.putAll(Map.of("uri", "jdbc:sqlite::memory:", "clients", "1"));
    return new Settings(
        new WarehouseConfig(warehouse.location(), warehouse.allowedLocations(), properties),
        planner,
        server,
        access,
        operations,
        workspace,
        singleWriter,
        upkeep);
  }

  private static Path defaultIndex(WarehouseConfig warehouse, Map<String, String> environment) {
    return warehouse.location().isLocal()
        ? Path.of(warehouse.stateDirectory().path(), "index")
        : UserIndex.folder(environment);
  }

  private static PlannerConfig planner(RawSettings raw, Path defaultIndex) {
    return PlannerConfig.defaults()
        .withCacheDirectory(raw.optional(Key.CACHE_DIR, Path.class).orElse(defaultIndex))
        .withCacheBytes(raw.value(Key.CACHE_SIZE, Long.class))
        .withBatchSize(raw.value(Key.BATCH_SIZE, Integer.class));
  }

  private static Workspace workspace(RawSettings raw) {
    Workspace usual = Workspace.defaults();
    return new Workspace(
        raw.optional(Key.SPILL_DIR, Path.class).orElse(usual.spillFolder()), usual.memoryBytes());
  }

  private static ServerConfig server(RawSettings raw) {
    return new ServerConfig(
        raw.value(Key.HOST, String.class),
        raw.value(Key.PORT, Integer.class),
        raw.value(Key.ALWAYS_SEND_STATS, Boolean.class),
        raw.optional(Key.SCAN_PLANNING_MODE, ScanPlanningMode.class),
        new LoadLimits(
            raw.value(Key.MAX_ACTIVE_REQUESTS, Integer.class),
            raw.value(Key.MAX_QUEUED_REQUESTS, Integer.class)));
  }
}
