package dev.lakeplan.distribution.rest;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.inject.Inject;
import com.google.inject.Singleton;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.distribution.upkeep.internal.Toolkits;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableState;
import dev.lakeplan.upkeep.TableHealth;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.rest.ResourcePaths;

/** The routes that judge one table: its health, and its queries. */
@Singleton
final class HealthRoutes implements RouteGroup {

  /** A health is reused for this many times as long as it took, while its table stays the same. */
  private static final int REUSE = 20;

  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private record Judged(TableHealth health, long untilNanos) {}

  private final RouteTables tables;
  private final Toolkits toolkits;

  /** Two requests work at once, and few wait, so that pages never take the places of plans. */
  private final Semaphore turns = new Semaphore(2, true);

  private final Cache<List<?>, Judged> known =
      Caffeine.newBuilder().maximumSize(2_000).executor(Runnable::run).build();

  @Inject
  HealthRoutes(RouteTables tables, Toolkits toolkits) {
    this.tables = tables;
    this.toolkits = toolkits;
  }

  @Override
  public List<Route> routes() {
    return List.of(
        new Route("GET", ResourcePaths.V1_TABLE + "/health", Access.READ, this::health),
        new Route("GET", ResourcePaths.V1_TABLE + "/queries", Access.READ, this::queries));
  }

  private Reply queries(Call call) {
    FormatTable table = tables.read(call);
    return ReportJson.reply(inTurn(() -> toolkits.upkeep().queries(table)));
  }

  private Reply health(Call call) {
    FormatTable table = tables.read(call);
    TableState state = table.state();
    List<?> key =
        List.of(table.name(), state.ownFolder(), state.version(), state.properties().hashCode());
    Judged judged = known.getIfPresent(key);
    if (judged == null || System.nanoTime() - judged.untilNanos() > 0) {
      judged = inTurn(() -> judge(table));
      known.put(key, judged);
    }
    return ReportJson.reply(judged.health());
  }

  private Judged judge(FormatTable table) {
    long start = System.nanoTime();
    TableHealth health = toolkits.upkeep().health(table, Progress.NONE);
    return new Judged(health, start + (System.nanoTime() - start) * REUSE);
  }

  private <T> T inTurn(Supplier<T> work) {
    if (turns.getQueueLength() >= 4
        || !Uninterruptibles.tryAcquireUninterruptibly(turns, PATIENCE)) {
      throw new ServiceUnavailableException("The server is judging other tables. Try again");
    }
    try {
      return work.get();
    } finally {
      turns.release();
    }
  }
}
