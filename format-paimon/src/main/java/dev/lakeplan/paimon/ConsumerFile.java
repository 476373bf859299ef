package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.FollowFailures.guarding;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.lookahead.spi.SharedPosition;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.paimon.consumer.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Paimon's {@code consumer/consumer-NAME}, which holds the number of the next snapshot and nothing
 * else.
 */
final class ConsumerFile implements SharedPosition {
  private static final int READ_ATTEMPTS = 5;
  private static final Duration READ_PAUSE = Duration.ofMillis(50);

  private final FileIO storage;
  private final Location file;
  private final String identity;
  private @Nullable Long stored;

  /** A write that failed may have taken effect. */
  private final Set<Long> attempted = new HashSet<>();

  ConsumerFile(SnapshotFolder folder, String name, String identity) {
    this.storage = folder.storage();
    this.file = folder.branch().resolve("consumer/consumer-" + name);
    this.identity = identity;
  }

  @Override
  public @Nullable String resume(@Nullable String own) {
    Optional<Long> next = read();
    return next.isEmpty() || (own != null && TailCursor.parse(own).next() == next.get())
        ? own
        : new TailCursor(identity, next.get() - 1, "").toString();
  }

  @Override
  public void claim(@Nullable String cursor) {
    write(cursor == null ? null : TailCursor.parse(cursor).next());
  }

  @Override
  public void moveTo(@Nullable String cursor) {
    read().ifPresent(this::requireOurs);
    claim(cursor);
  }

  /** Also restores the file of an idle reader, which {@code consumer.expiration-time} removes. */
  @Override
  public void checkOwned() {
    read().ifPresentOrElse(this::requireOurs, () -> write(stored));
  }

  private void requireOurs(Long next) {
    if (!next.equals(stored) && !attempted.contains(next)) {
      throw new FollowException(
          Reason.TAKEN_OVER,
          "Another reader has moved %s to snapshot %d, so this one stops. Give each reader a name of its own"
              .formatted(file, next),
          null);
    }
  }

  private void write(@Nullable Long next) {
    guarding(
        file,
        () -> {
          if (next == null) {
            storage.delete(file);
          } else {
            attempted.add(next);
            storage.replace(file, new Consumer(next).toJson().getBytes(UTF_8));
          }
          return file;
        });
    stored = next;
    attempted.clear();
  }

  /** Paimon overwrites the file in place, so it may be seen half written. */
  private Optional<Long> read() {
    for (int attempt = 1; ; attempt++) {
      try {
        return guarding(file, this::readOnce);
      } catch (FollowException e) {
        if (e.reason() != Reason.CORRUPT || attempt == READ_ATTEMPTS) {
          throw e;
        }
        LockSupport.parkNanos(READ_PAUSE.toNanos());
      }
    }
  }

  private Optional<Long> readOnce() throws IOException {
    try {
      long next = Consumer.fromJson(new String(storage.read(file), UTF_8)).nextSnapshot();
      if (next < 1) {
        throw new IOException("it names no next snapshot");
      }
      return Optional.of(next);
    } catch (MissingFileException e) {
      return Optional.empty();
    }
  }
}
