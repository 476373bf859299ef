package dev.lakeplan.planner.core.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakeplan.iceberg.internal.avro.ByteSink;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Index images on disk, within a limit in bytes. It is only a cache: no failure here fails a plan.
 *
 * <p>Processes share the folder without locks. A file gets its name by an atomic rename, and a
 * reader notices by a checksum that it has been replaced. Each counts the folder again whenever it
 * has written a sixteenth of the limit, so together they pass the limit by no more than that each.
 */
final class IndexFolder {
  private static final Logger LOG = LoggerFactory.getLogger(IndexFolder.class);
  private static final Pattern OURS = Pattern.compile("[0-9a-f]{32}\\.index(\\.[0-9a-f]+\\.tmp)?");
  private static final long TOUCH_INTERVAL_MILLIS = Duration.ofMinutes(1).toMillis();
  private static final long ABANDONED_MILLIS = Duration.ofMinutes(10).toMillis();
  private static final long RECOUNT_MILLIS = Duration.ofMinutes(1).toMillis();
  private static final int WRITE_BYTES = 128 * 1024;

  private final Path folder;
  private final long limit;
  private final AtomicBoolean failing = new AtomicBoolean();

  /** The size of the images at the last count, and of those that this process has saved since. */
  private final AtomicLong size = new AtomicLong();

  private volatile long countedAt;

  /** How much may be written before the folder is counted again. */
  private long allowance;

  /** The bytes that this process is writing, which a count may not see yet. */
  private long inFlight;

  IndexFolder(Path folder, long limit) {
    this.folder = folder;
    this.limit = limit;
  }

  /** The stored index of a manifest, if there is one and it is sound. */
  Optional<StoredIndex> open(String id) {
    DiskImage image = new DiskImage(fileOf(id).toFile());
    if (!image.file.exists()) {
      return Optional.empty();
    }
    try {
      return Optional.of(stored(IndexLayout.read(image, id), image));
    } catch (IOException e) {
      LOG.debug("Rebuilding the index file {}: {}", image.file, e.getMessage());
      return Optional.empty();
    }
  }

  /** Whether the last image that was offered has been stored, if there was one. */
  boolean isWorking() {
    return limit > 0 && !failing.get();
  }

  /** Stores an image; empty if there is no room, or the disk refuses. */
  Optional<StoredIndex> save(String id, ByteSink image) {
    return store(id, image.size(), out -> copy(image, out))
        .map(file -> stored(StoredIndex.inMemory(image.bytes(), image.size(), id).layout(), file));
  }

  /**
   * Stores an image that is made piece by piece.
   *
   * @param maker hands each piece to its argument, which empties it
   */
  Optional<StoredIndex> save(String id, long expectedBytes, Consumer<Consumer<ByteSink>> maker) {
    Consumer<OutputStream> writer =
        out ->
            maker.accept(
                piece -> {
                  copy(piece, out);
                  piece.clear();
                });
    return store(id, expectedBytes, writer).flatMap(file -> open(id));
  }

  private static void copy(ByteSink bytes, OutputStream out) {
    try {
      for (int at = 0; at < bytes.size(); at += WRITE_BYTES) {
        out.write(bytes.bytes(), at, Math.min(WRITE_BYTES, bytes.size() - at));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<DiskImage> store(String id, long bytes, Consumer<OutputStream> writer) {
    if (bytes > limit) {
      return Optional.empty();
    }
    Path file = fileOf(id);
    Path temporary =
        Path.of(file + "." + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
    try {
      reserve(bytes);
      try (OutputStream out = create(temporary)) {
        writer.accept(out);
      } catch (UncheckedIOException e) {
        throw requireNonNull(e.getCause());
      } catch (RuntimeException | Error e) {
        delete(temporary);
        throw e;
      }
      Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
      failing.set(false);
      DiskImage image = new DiskImage(file.toFile());
      size.addAndGet(image.size());
      return Optional.of(image);
    } catch (IOException e) {
      if (!failing.getAndSet(true)) {
        LOG.warn(
            "Cannot store the index in {}, so planning may be slower: {}", folder, e.toString());
      }
      delete(temporary);
      return Optional.empty();
    } finally {
      release(bytes);
    }
  }

  /** The size of all images. It counts the folder at most once a minute, and holds up no save. */
  long bytes() {
    if (System.currentTimeMillis() - countedAt > RECOUNT_MILLIS) {
      try {
        counted(images().stream().mapToLong(Held::bytes).sum());
      } catch (IOException e) {
        LOG.debug("Cannot count the index in {}", folder, e);
      }
    }
    return size.get();
  }

  private void counted(long bytes) {
    size.set(bytes);
    countedAt = System.currentTimeMillis();
  }

  private OutputStream create(Path file) throws IOException {
    try {
      return new FileOutputStream(file.toFile());
    } catch (FileNotFoundException e) {
      Files.createDirectories(folder);
      return new FileOutputStream(file.toFile());
    }
  }

  private static StoredIndex stored(IndexLayout layout, DiskImage image) {
    return new StoredIndex(layout, image, 128L + image.file.getPath().length());
  }

  private Path fileOf(String id) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(id.getBytes(UTF_8));
      return folder.resolve(HexFormat.of().formatHex(digest, 0, 16) + ".index");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  private synchronized void reserve(long bytes) throws IOException {
    inFlight += bytes;
    allowance -= bytes;
    if (allowance < 0) {
      allowance = limit / 16;
      evictDownTo(limit - allowance - inFlight);
    }
  }

  private synchronized void release(long bytes) {
    inFlight -= bytes;
  }

  private record Held(Path file, long bytes, long usedAt) {}

  /** Lists the images, and deletes what a killed process left half written. */
  private List<Held> images() throws IOException {
    List<Held> held = new ArrayList<>();
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(
            folder, file -> OURS.matcher(file.getFileName().toString()).matches())) {
      for (Path file : files) {
        Held found = new Held(file, file.toFile().length(), file.toFile().lastModified());
        if (!file.toString().endsWith(".tmp")) {
          held.add(found);
        } else if (System.currentTimeMillis() - found.usedAt() > ABANDONED_MILLIS) {
          delete(file);
        }
      }
    } catch (NoSuchFileException e) {
      return held;
    } catch (DirectoryIteratorException e) {
      throw new IOException(e);
    }
    return held;
  }

  /** Deletes the least recently used images. */
  private void evictDownTo(long target) throws IOException {
    List<Held> held = images();
    long total = held.stream().mapToLong(Held::bytes).sum();
    held.sort(Comparator.comparingLong(Held::usedAt));
    for (int i = 0; i < held.size() && total > target; i++) {
      Files.deleteIfExists(held.get(i).file());
      total -= held.get(i).bytes();
    }
    counted(total);
  }

  private static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.debug("Cannot delete {}", file, e);
    }
  }

  /** An image that is opened for each read, so that none holds a descriptor or a mapping. */
  private static final class DiskImage implements IndexLayout.Image {
    private final File file;
    private volatile long touchedAt;

    DiskImage(File file) {
      this.file = file;
    }

    @Override
    public long size() {
      return file.length();
    }

    @Override
    public byte[] read(long offset, int length) throws IOException {
      long now = System.currentTimeMillis();
      if (now - touchedAt > TOUCH_INTERVAL_MILLIS) {
        touchedAt = now;
        file.setLastModified(now);
      }
      byte[] bytes = new byte[length];
      try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
        in.seek(offset);
        in.readFully(bytes);
      }
      return bytes;
    }
  }
}
