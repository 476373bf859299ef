package dev.lakeplan.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.planner.InvalidScanException;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.paimon.Snapshot;

/**
 * The place after a snapshot, as {@code IDENTITY:SNAPSHOT:MARK}.
 *
 * @param mark tells that snapshot from one that took its number after a rollback; empty if unknown
 */
record TailCursor(String identity, long after, String mark) {
  private static final Pattern FORM = Pattern.compile("([\\w-]+):(\\d{1,18}):(\\p{XDigit}*)");

  static TailCursor parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new InvalidScanException("Not a cursor of a Paimon table: '" + text + "'");
    }
    return new TailCursor(parts.group(1), Long.parseLong(parts.group(2)), parts.group(3));
  }

  /** Older snapshots have no UUID, but each commit has a manifest list with a random name. */
  static String markOf(Snapshot snapshot) {
    return Long.toHexString(
        UUID.nameUUIDFromBytes(snapshot.deltaManifestList().getBytes(UTF_8))
            .getMostSignificantBits());
  }

  long next() {
    return after + 1;
  }

  @Override
  public String toString() {
    return identity + ":" + after + ":" + mark;
  }
}
