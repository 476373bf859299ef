package dev.lakeplan.upkeep.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakeplan.batch.internal.Heartbeat;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.format.TableState;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import dev.lakeplan.upkeep.UpkeepPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The right to work on one table, which keeps two processes from doing the same work. Nothing is
 * lost if two ever hold it, because every job is safe beside any other.
 *
 * <p>The file {@code upkeep/lease/TURN.json} with the highest number says until when the lease is
 * held. To take it over is to create the next number, which only one process can.
 */
final class Lease implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
  private static final int FORMAT_VERSION = 1;
  private static final Pattern TURN = Pattern.compile("(\\d{1,18})\\.json");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration SHORTEST = Duration.ofSeconds(4);
  private static final Duration LONGEST = Duration.ofMinutes(1);

  private final FileIO storage;
  private final Location file;
  private final long turn;
  private final Heartbeat renewal;

  private Lease(FileIO storage, Location file, long turn, Duration life) {
    this.storage = storage;
    this.file = file;
    this.turn = turn;
    this.renewal = new Heartbeat(life.dividedBy(4), () -> write(life));
  }

  /**
   * Takes the lease, unless it is held. After a crash it stays held for twice the policy's delay.
   */
  static Optional<Lease> take(TableState table, UpkeepPolicy policy) {
    Duration life =
        Collections.min(
            List.of(LONGEST, Collections.max(List.of(SHORTEST, policy.delay().multipliedBy(2)))));
    return IoFailures.onStorage(
        () -> {
          long turn = lastTurn(table) + 1;
          Location file = fileOf(table, turn);
          if (isHeld(table, turn - 1) || !table.storage().createIfAbsent(file, content(life))) {
            return Optional.empty();
          }
          // A process that was slow may have created a number that has come and gone.
          NavigableSet<Long> turns = turns(table);
          table
              .storage()
              .deleteBatch(
                  turns.headSet(turns.isEmpty() ? 0 : turns.last()).stream()
                      .map(old -> fileOf(table, old))
                      .toList());
          return turns.higher(turn) != null
              ? Optional.empty()
              : Optional.of(new Lease(table.storage(), file, turn, life));
        });
  }

  long turn() {
    return turn;
  }

  /** Whether the process that took a turn is still alive, and has not given it up. */
  static boolean isHeld(TableState table, long turn) throws IOException {
    try {
      long left =
          JSON.readTree(table.storage().read(fileOf(table, turn))).path("until-ms").asLong()
              - System.currentTimeMillis();
      // A clock that was far ahead must not lock the table until then.
      return left > 0 && left < LONGEST.multipliedBy(5).toMillis();
    } catch (MissingFileException | JsonProcessingException e) {
      return false;
    }
  }

  private static long lastTurn(TableState table) throws IOException {
    return Objects.requireNonNullElse(turns(table).floor(Long.MAX_VALUE), 0L);
  }

  private static NavigableSet<Long> turns(TableState table) throws IOException {
    return table.storage().listAll(fileOf(table, 0).parent()).files().stream()
        .map(each -> TURN.matcher(each.location().name()))
        .filter(Matcher::matches)
        .map(name -> Long.valueOf(name.group(1)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Location fileOf(TableState table, long turn) {
    return table.ownFolder().resolve("upkeep/lease/" + turn + ".json");
  }

  private static byte[] content(Duration life) throws IOException {
    return JSON.writeValueAsBytes(
        JSON.createObjectNode()
            .put("version", FORMAT_VERSION)
            .put("until-ms", life.isZero() ? 0 : System.currentTimeMillis() + life.toMillis()));
  }

  private void write(Duration life) {
    try {
      storage.replace(file, content(life));
    } catch (IOException | RuntimeException e) {
      LOG.debug("The lease {} is left to run out: {}", file, e.getMessage());
    }
  }

  @Override
  public void close() {
    renewal.close();
    write(Duration.ZERO);
  }
}
