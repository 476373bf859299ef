package dev.lakeplan.lookahead;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.StorageDeniedException;
import dev.lakeplan.fileio.internal.FolderNames;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.lookahead.spi.SharedPosition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's position in one table, as the file {@code NAME/TABLE-IDENTITY/TURN.json}.
 *
 * <p>Each reader that opens the consumer creates the next turn's file, and only ever replaces that
 * one. The highest turn counts. So a killed reader holds no lock, and a reader that was overtaken
 * cannot move the position: it sees the higher turn, and stops.
 *
 * <p>Where the format keeps positions too, each move is copied there, once the turn is known to be
 * this reader's. If the two differ at the start, the format's counts: one of its readers moved it.
 */
final class StoredPosition {
  private static final int FORMAT_VERSION = 1;
  private static final Pattern TURN = Pattern.compile("(\\d{1,18})\\.json");
  private static final ObjectMapper JSON = new ObjectMapper();

  private interface Step<T> {
    T run() throws IOException;
  }

  private final NamedConsumer consumer;
  private final FileIO storage;
  private final String table;
  private final Location folder;
  private final Optional<SharedPosition> shared;
  private long turn;
  private @Nullable String cursor;

  /** Reads the position, and changes nothing. */
  StoredPosition(
      NamedConsumer consumer, FollowedTable.Extent table, Optional<SharedPosition> shared) {
    this.shared = shared;
    this.consumer = consumer;
    this.storage = consumer.storage;
    this.table = table.name();
    this.folder = guarded(() -> folderOf(table.identity()));
    this.turn = guarded(() -> lastTurnIn(storage, folder));
    if (!consumer.resets) {
      String own = guarded(() -> Optional.ofNullable(read())).orElse(null);
      this.cursor = shared.isPresent() ? shared.get().resume(own) : own;
    }
  }

  /** A store without a limit on names may already hold a position under the whole name. */
  private Location folderOf(String identity) throws IOException {
    Location parent = consumer.folder.resolve(consumer.name);
    String fitted = FolderNames.fit(identity);
    return fitted.equals(identity)
            || storage.listAll(parent).directories().contains(parent.resolve(identity))
        ? parent.resolve(identity)
        : parent.resolve(fitted);
  }

  /** See {@link NamedConsumer#cursorsIn}. */
  static List<Map.Entry<String, String>> cursorsIn(FileIO storage, Location all, String identity) {
    return guarded(
        "the positions in " + all,
        () -> {
          List<Map.Entry<String, String>> found = new ArrayList<>();
          for (Location consumer : storage.listAll(all).directories()) {
            for (Location table : storage.listAll(consumer).directories()) {
              if (table.name().startsWith(identity)) {
                cursorIn(storage, table)
                    .ifPresent(cursor -> found.add(Map.entry(consumer.name(), cursor)));
              }
            }
          }
          return found;
        });
  }

  private static Optional<String> cursorIn(FileIO storage, Location folder) throws IOException {
    long turn = lastTurnIn(storage, folder);
    try {
      return turn == 0
          ? Optional.empty()
          : Optional.ofNullable(content(storage, folder, turn).path("cursor").textValue());
    } catch (MissingFileException e) {
      if (lastTurnIn(storage, folder) == turn) {
        throw e;
      }
      return cursorIn(storage, folder); // A new reader has just taken over.
    }
  }

  boolean exists() {
    return (turn > 0 || cursor != null) && !consumer.resets;
  }

  /** Null while the full state is still to be delivered. */
  @Nullable String cursor() {
    return cursor;
  }

  private @Nullable String read() throws IOException {
    if (turn > 0) {
      return content(storage, folder, turn).path("cursor").textValue();
    }
    for (Location other : storage.listAll(folder.parent()).directories()) {
      long last = lastTurnIn(storage, other);
      if (last > 0 && table.equals(content(storage, other, last).path("table").textValue())) {
        throw new FollowException(
            Reason.DROPPED,
            "The consumer %s has its position in an earlier table named %s, which was dropped or renamed"
                .formatted(consumer.name, table),
            null);
      }
    }
    return null;
  }

  /** Takes the consumer over from any other reader. */
  void claim(@Nullable String position) {
    turn++;
    cursor = position;
    if (!guarded(() -> storage.createIfAbsent(fileOf(folder, turn), encoded(position)))) {
      throw takenOver();
    }
    guarded(
        () -> {
          for (long earlier : turnsIn(storage, folder).headSet(turn)) {
            storage.delete(fileOf(folder, earlier));
          }
          return turn;
        });
    checkTurn();
    shared.ifPresent(copy -> copy.claim(position));
  }

  void moveTo(@Nullable String position) {
    if (!Objects.equals(position, cursor)) {
      guarded(
          () -> {
            storage.replace(fileOf(folder, turn), encoded(position));
            return turn;
          });
      checkTurn();
      shared.ifPresent(copy -> copy.moveTo(position));
      cursor = position;
    }
  }

  void checkOwned() {
    checkTurn();
    shared.ifPresent(SharedPosition::checkOwned);
  }

  private void checkTurn() {
    if (guarded(() -> lastTurnIn(storage, folder)) > turn) {
      throw takenOver();
    }
  }

  private FollowException takenOver() {
    return new FollowException(
        Reason.TAKEN_OVER,
        "Another reader has opened the consumer %s of %s, so this one stops. Give each reader a name of its own"
            .formatted(consumer.name, table),
        null);
  }

  private byte[] encoded(@Nullable String position) throws IOException {
    return JSON.writeValueAsBytes(
        JSON.createObjectNode()
            .put("version", FORMAT_VERSION)
            .put("table", table)
            .put("cursor", position));
  }

  private static JsonNode content(FileIO storage, Location in, long number) throws IOException {
    Location file = fileOf(in, number);
    JsonNode stored;
    try {
      stored = JSON.readTree(storage.read(file));
    } catch (JsonProcessingException e) {
      stored = JSON.nullNode();
    }
    if (stored.path("version").asInt() > FORMAT_VERSION) {
      throw new FollowException(
          Reason.CORRUPT,
          "The position in %s has format version %s, and this Lakeplan reads up to %d. Upgrade Lakeplan"
              .formatted(file, stored.get("version"), FORMAT_VERSION),
          null);
    }
    if (stored.path("version").asInt() != FORMAT_VERSION
        || !(stored.path("cursor").isTextual() || stored.path("cursor").isNull())) {
      throw new FollowException(
          Reason.CORRUPT,
          "The position in " + file + " is damaged. Restore it, or reset the consumer",
          null);
    }
    return stored;
  }

  private static Location fileOf(Location in, long number) {
    return in.resolve(number + ".json");
  }

  private static long lastTurnIn(FileIO storage, Location in) throws IOException {
    return Objects.requireNonNullElse(turnsIn(storage, in).floor(Long.MAX_VALUE), 0L);
  }

  private static NavigableSet<Long> turnsIn(FileIO storage, Location in) throws IOException {
    return storage.listAll(in).files().stream()
        .map(file -> TURN.matcher(file.location().name()))
        .filter(Matcher::matches)
        .map(name -> Long.valueOf(name.group(1)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private <T> T guarded(Step<T> step) {
    return guarded("the position of the consumer " + consumer.name, step);
  }

  private static <T> T guarded(String subject, Step<T> step) {
    try {
      return step.run();
    } catch (IOException e) {
      throw new FollowException(
          e instanceof StorageDeniedException ? Reason.DENIED : Reason.UNREACHABLE,
          "Cannot reach " + subject + ": " + e.getMessage(),
          e);
    }
  }
}
