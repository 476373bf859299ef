package dev.lakeplan.distribution.rest;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.lakeplan.distribution.server.Call;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * Lets the writers of a busy table take turns.
 *
 * <p>A writer loads the table, writes a manifest list, and commits if nobody else has meanwhile.
 * The winner starts again at once while each loser backs off, so left alone one writer keeps
 * winning and the others run out of retries. Here a loser's next load waits for its turn, and other
 * commits then give it a moment to send its own.
 *
 * <p>This only delays requests, and the catalog still decides every commit. So nothing but time is
 * lost if a writer never comes back, uses another connection, or commits through another replica.
 */
final class CommitTurns {
  private static final Duration MEMORY = Duration.ofMinutes(1);

  private record Loser(String connection, TableIdentifier table) {}

  private final Cache<Loser, Boolean> losers =
      Caffeine.newBuilder()
          .maximumSize(10_000)
          .expireAfterWrite(MEMORY)
          .executor(Runnable::run)
          .build();
  private final LoadingCache<TableIdentifier, TableTurn> turns =
      Caffeine.newBuilder()
          .maximumSize(10_000)
          .expireAfterAccess(MEMORY)
          .executor(Runnable::run)
          .build(table -> new TableTurn());

  /** Waits for the caller's turn, if it has just lost a commit to this table. */
  void beforeLoad(Call call, TableIdentifier table) {
    if (losers.estimatedSize() > 0
        && losers.asMap().remove(new Loser(call.connection(), table)) != null) {
      call.waitAside(() -> turns.get(table).reserve(call.connection()));
    }
  }

  /** Runs a commit, after those that came before it. */
  <T> T commit(Call call, TableIdentifier table, Supplier<T> commit) {
    TableTurn turn = turns.get(table);
    TableTurn.Commit entered = turn.enter(call.connection(), call::waitAside);
    boolean won = false;
    try {
      T result = commit.get();
      won = true;
      return result;
    } catch (CommitFailedException e) {
      losers.put(new Loser(call.connection(), table), true);
      throw e;
    } finally {
      entered.end(won);
    }
  }
}
