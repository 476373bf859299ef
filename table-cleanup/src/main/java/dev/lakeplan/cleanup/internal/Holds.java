package dev.lakeplan.cleanup.internal;

import dev.lakeplan.batch.internal.Heartbeat;
import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The snapshots that running jobs read. Each job keeps an empty file {@code
 * holds/1-SNAPSHOT-RANDOM} fresh, in the table's folder of Lakeplan's files. The first number is
 * the version of this form.
 */
public record Holds(FileIO storage, Location ownFolder) {
  private static final Logger LOG = LoggerFactory.getLogger(Holds.class);
  private static final Pattern NAME = Pattern.compile("1-(-?\\d{1,19})-\\p{XDigit}{16}");
  private static final Duration RENEWAL = Duration.ofMinutes(1);
  private static final Duration LIFE = Duration.ofMinutes(5);

  private Location folder() {
    return ownFolder.resolve("holds");
  }

  /** Holds a snapshot, and so all that follow it. */
  public CleanableTable.Hold take(long snapshotId) {
    Location file =
        folder().resolve("1-%d-%016x".formatted(snapshotId, new SecureRandom().nextLong()));
    write(file);
    Heartbeat renewal = new Heartbeat(RENEWAL, () -> write(file));
    return () -> {
      renewal.close();
      delete(file);
    };
  }

  /** Without its hold a job may fail, and loses nothing. So it goes on. */
  private void write(Location file) {
    try {
      storage.replace(file, new byte[0]);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot keep the job's snapshot from expiry: {}", e.getMessage());
    }
  }

  private void delete(Location file) {
    try {
      storage.delete(file);
    } catch (IOException | RuntimeException e) {
      LOG.debug("A hold is left to run out: {}", e.getMessage());
    }
  }

  /**
   * The ids of the held snapshots.
   *
   * @param tidy whether to delete the holds of killed jobs
   */
  public Set<Long> read(boolean tidy) {
    Set<Long> held = new HashSet<>();
    Instant oldest = Instant.now().minus(LIFE);
    try {
      for (FileStatus file : storage.listAll(folder()).files()) {
        Matcher name = NAME.matcher(file.location().name());
        if (name.matches() && !Sweep.isOlder(file, oldest)) {
          held.add(Long.valueOf(name.group(1)));
        } else if (name.matches() && tidy) {
          delete(file.location());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return held;
  }
}
