package dev.lakeplan.cleanup.internal;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.cleanup.Deleted;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Deletes files in batches, several at once. In a dry run it only counts them. */
public record Deleter(FileIO storage, boolean dryRun, Progress progress) {
  private static final int BATCH = 1_000;
  private static final int MAX_THREADS = 8;

  /**
   * Deletes some files of a list.
   *
   * @param chosen tells by its index whether a file is to go, on any thread
   * @param locate gives the location for a file's path
   */
  public Deleted delete(FileList files, IntPredicate chosen, Function<String, Location> locate) {
    LongAdder count = new LongAdder();
    LongAdder bytes = new LongAdder();
    Workers.forEach(
        IntStream.iterate(0, from -> from < files.size(), from -> from + BATCH).boxed().toList(),
        Cores.orAtMost(MAX_THREADS),
        () ->
            from -> {
              List<Location> batch = new ArrayList<>();
              for (int i = from; i < Math.min(files.size(), from + BATCH); i++) {
                if (chosen.test(i)) {
                  FileList.Entry file = files.get(i);
                  batch.add(locate.apply(file.path()));
                  bytes.add(file.bytes());
                }
              }
              count.add(batch.size());
              if (!dryRun && !batch.isEmpty()) {
                deleteWithChecksums(batch);
                progress.report("Files deleted", count.sum(), 0);
              }
            });
    return new Deleted(count.sum(), bytes.sum());
  }

  /** Hadoop's local file system keeps a hidden checksum file beside each file. */
  private void deleteWithChecksums(List<Location> files) {
    Stream<Location> checksums =
        files.stream()
            .filter(Location::isLocal)
            .map(file -> file.parent().resolve("." + file.name() + ".crc"))
            .filter(checksum -> new File(checksum.path()).exists());
    try {
      storage.deleteBatch(Stream.concat(files.stream(), checksums).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Some unused files are left for the next clean-up: " + e.getMessage(), e);
    }
  }
}
