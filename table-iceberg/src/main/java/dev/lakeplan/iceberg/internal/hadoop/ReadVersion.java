package dev.lakeplan.iceberg.internal.hadoop;

import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.iceberg.internal.metadata.MetadataReader;
import java.time.Duration;
import java.util.Objects;
import org.apache.iceberg.TableMetadata;

/**
 * A version file of the Hadoop layout, as it was read.
 *
 * <p>A table that is dropped and made again repeats its files' names, and often their sizes. Only
 * the time tells them apart, and an object store gives that in whole seconds. So such a status is
 * believed only once the file has been read again, a second after it was first seen.
 */
public final class ReadVersion {
  private static final Duration SECOND = Duration.ofSeconds(1);

  /** No table is made again and gets further than this within a second. */
  private static final long LAST_REPEATABLE = 100;

  private final FileStatus file;
  private final org.apache.iceberg.io.FileIO io;
  private final long firstSeen = System.nanoTime();
  private final TableMetadata metadata;
  private volatile boolean settled;

  public ReadVersion(FileStatus file, org.apache.iceberg.io.FileIO io) {
    this.file = file;
    this.io = io;
    this.metadata = read();
    this.settled =
        file.modified().toEpochMilli() % SECOND.toMillis() != 0
            || VersionFiles.versionOf(file.location()) > LAST_REPEATABLE;
  }

  public FileStatus file() {
    return file;
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** Whether the file that has this status now is the one that was read. */
  public boolean isStill(FileStatus now) {
    if (!file.equals(now)) {
      return false;
    }
    if (!settled) {
      boolean secondIsOver = System.nanoTime() - firstSeen > SECOND.toNanos();
      if (!Objects.equals(read().uuid(), metadata.uuid())) {
        return false;
      }
      settled = secondIsOver;
    }
    return true;
  }

  private TableMetadata read() {
    return MetadataReader.read(io.newInputFile(file.location().toString()));
  }
}
