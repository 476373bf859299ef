package dev.lakeplan.planner.core.internal.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import java.util.UUID;

/**
 * Tells a file of a table from all others, in whichever manifest it stands. Deletion vectors share
 * paths, and a file that is removed and added again is a new one, to which other deletes apply.
 */
record FileIdentity(String path, long offset, long sequenceNumber) {
  static FileIdentity of(IndexedManifest manifest, int entry, FileRow row) {
    manifest.file(entry, row);
    return new FileIdentity(
        row.path(),
        row.contentOffset(),
        manifest.entries().sequenceNumber(entry, manifest.listed()));
  }

  UUID digest() {
    return UUID.nameUUIDFromBytes((offset + " " + sequenceNumber + " " + path).getBytes(UTF_8));
  }
}
