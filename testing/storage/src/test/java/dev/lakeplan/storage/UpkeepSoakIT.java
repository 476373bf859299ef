package dev.lakeplan.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.fileio.s3.S3Store;
import dev.lakeplan.iceberg.IcebergFileIO;
import dev.lakeplan.testing.Installed;
import dev.lakeplan.testing.Postgres;
import dev.lakeplan.testing.Program;
import dev.lakeplan.testing.ServerProcess;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writers, readers, tags, branches and rollbacks run beside two replicas with all upkeep on, which
 * are killed at random. {@code -Dsoak.seconds} and {@code -Dsoak.seed} give it a longer run.
 */
@Tag("slow")
class UpkeepSoakIT {
  private static final long SEED = Long.getLong("soak.seed", 1);
  private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("soak.seconds", 30));
  private static final String POLICY =
      "delay=1s,expire=true,clean=true,clean.interval=4s,clean.older-than=20s,clean.allow-recent=true";

  private final List<ServerProcess> started = new CopyOnWriteArrayList<>();
  private final List<Replica> replicas = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong changes = new AtomicLong();
  private final AtomicLong reads = new AtomicLong();
  private final Map<String, String> storageSettings = new HashMap<>();
  private volatile boolean done;
  private Program program;

  @TempDir private Path folder;

  private record Replica(ServerProcess process, RESTCatalog client) {}

  @AfterEach
  void stop() {
    done = true;
    threads.shutdownNow();
    started.forEach(ServerProcess::kill);
  }

  @Test
  void onLocalDiskWithSqlite() throws Exception {
    soak(Map.of("warehouse", folder.resolve("warehouse").toString()));
  }

  @Test
  void onMinioWithPostgres() throws Exception {
    try (S3Store store =
        S3Store.minio(folder, Installed.namedBy("MINIO_SERVER", "MinIO's server"))) {
      storageSettings.putAll(S3Store.settings(store.uri()));
      soak(
          Map.of(
              "warehouse",
              "s3://bucket/warehouse",
              "catalog.uri",
              Postgres.shared().newDatabase()));
    }
  }

  private void soak(Map<String, String> place) throws Exception {
    Map<String, String> settings = new HashMap<>(storageSettings);
    settings.putAll(place);
    settings.putAll(Map.of("upkeep", "*", "upkeep-interval", "200ms", "upkeep-policy", POLICY));
    program = Configured.program(folder, settings, Map.of());
    try (FileIO storage = RoutingFileIO.load(storageSettings)) {
      replicas.addAll(List.of(start(storage), start(storage)));
      Catalog first = replicas.get(0).client();
      List<SoakedTable> tables =
          List.of(
              new SoakedTable(first, "db.v2", 2, SEED),
              new SoakedTable(first, "db.v3", 3, SEED + 1));
      List<Future<?>> clients = new ArrayList<>();
      tables.forEach(
          table -> clients.add(repeat(changes, (catalog, random) -> table.change(catalog))));
      clients.add(
          repeat(reads, (catalog, random) -> tables.get(random.nextInt(2)).read(catalog, random)));

      int kills = killAtRandom(storage, clients);
      done = true;
      for (Future<?> client : clients) {
        client.get();
      }
      tables.forEach(table -> checkOnceQuiet(table, storage));

      String logs = logs();
      assertThat(logs)
          .contains("Compacted", "Indexed", "Expired")
          .doesNotContain("cannot be read", "\tat ");
      assertThat(List.of(changes.get(), reads.get())).allMatch(count -> count > 10);
      System.out.printf(
          "%d changes, %d reads, %d kills, %d jobs, of which %d failed%n",
          changes.get(),
          reads.get(),
          kills,
          logs.lines().filter(line -> line.contains("UpkeepService")).count(),
          logs.lines().filter(line -> line.contains(" failed: ")).count());
    }
  }

  private Replica start(FileIO storage) throws IOException {
    ServerProcess process = program.serve();
    started.add(process);
    RESTCatalog client =
        new RESTCatalog() {
          @Override
          protected RESTSessionCatalog newSessionCatalog(
              Function<Map<String, String>, RESTClient> clients) {
            return new RESTSessionCatalog(clients, (session, config) -> new IcebergFileIO(storage));
          }
        };
    client.initialize(
        "soak",
        Map.of(
            "uri",
            process.uri().toString(),
            "rest.client.max-retries",
            "1",
            "rest-metrics-reporting-enabled",
            "false"));
    return new Replica(process, client);
  }

  /** A step may fail through a dead replica or a lost race, but never through an assertion. */
  private Future<?> repeat(AtomicLong count, BiConsumer<Catalog, Random> step) {
    Random random = new Random(SEED);
    return threads.submit(
        () -> {
          while (!done) {
            try {
              step.accept(replicas.get(random.nextInt(2)).client(), random);
              count.incrementAndGet();
            } catch (RuntimeException e) {
              System.out.println("A client goes on after " + e);
            }
            Thread.sleep(100);
          }
          return null;
        });
  }

  private int killAtRandom(FileIO storage, List<Future<?>> clients) throws Exception {
    Random random = new Random(SEED);
    Instant end = Instant.now().plus(LENGTH);
    int kills = 0;
    for (; Instant.now().isBefore(end) && clients.stream().noneMatch(Future::isDone); kills++) {
      Thread.sleep(random.nextInt(2_000, 10_000));
      int victim = random.nextInt(2);
      replicas.get(victim).process().kill();
      replicas.set(victim, start(storage));
    }
    return kills;
  }

  private void checkOnceQuiet(SoakedTable soaked, FileIO storage) {
    UpsertedTable table = new UpsertedTable(replicas.get(0).client().loadTable(soaked.name));
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofSeconds(1))
        .ignoreExceptionsInstanceOf(RuntimeException.class)
        .untilAsserted(
            () -> {
              assertThat(table.total("delete-files")).isZero();
              assertThat(table.storedFiles(storage))
                  .containsExactlyInAnyOrderElementsOf(table.liveFiles());
            });
    table.table().updateProperties().set("lakeplan.upkeep.expire", "false").commit();
    await()
        .ignoreExceptionsInstanceOf(RuntimeException.class)
        .atMost(Duration.ofMinutes(3))
        .untilAsserted(() -> soaked.checkAll(table));
  }

  private String logs() throws IOException {
    StringBuilder all = new StringBuilder();
    for (ServerProcess each : started) {
      all.append(Files.readString(each.log()));
    }
    return all.toString();
  }
}
