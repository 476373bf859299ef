package dev.lakeplan.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.fileio.FileExistsException;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.WriteMode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;

/**
 * Paimon's storage interface over ours. Where Paimon would write a file and rename it, this creates
 * it if absent, which is atomic across processes on every backend.
 */
class BridgedFileIO implements org.apache.paimon.fs.FileIO {
  private static final long serialVersionUID = 1L;

  private record Status(Path getPath, boolean isDir, long getLen, long getModificationTime)
      implements FileStatus {
    static Status of(dev.lakeplan.fileio.FileStatus file) {
      return new Status(
          pathOf(file.location()), false, file.size(), file.modified().toEpochMilli());
    }

    static Status ofDirectory(Location directory) {
      return new Status(pathOf(directory), true, 0, 0);
    }
  }

  private final transient FileIO storage;
  private final boolean isObjectStore;

  BridgedFileIO(FileIO storage, boolean isObjectStore) {
    this.storage = storage;
    this.isObjectStore = isObjectStore;
  }

  static Path pathOf(Location location) {
    return new Path(location.toString());
  }

  static Location locationOf(Path path) {
    return Location.of(path.toString());
  }

  /** Paimon tells a missing file by this type. */
  static FileNotFoundException notFound(Location file) {
    return new FileNotFoundException("File does not exist: " + file);
  }

  @Override
  public boolean isObjectStore() {
    return isObjectStore;
  }

  @Override
  public void configure(CatalogContext context) {}

  @Override
  public SeekableInputStream newInputStream(Path path) {
    return new BridgedInput(storage, locationOf(path));
  }

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
    return new BridgedOutput(
        storage.write(locationOf(path), overwrite ? WriteMode.REPLACE : WriteMode.CREATE));
  }

  @Override
  public boolean tryToWriteAtomic(Path path, String content) throws IOException {
    return storage.createIfAbsent(locationOf(path), content.getBytes(UTF_8));
  }

  /**
   * Paimon trusts a hint that names a snapshot after the last, or one that has expired. Without a
   * hint it lists.
   */
  @Override
  public Optional<String> readOverwrittenFileUtf8(Path path) throws IOException {
    Optional<String> text = org.apache.paimon.fs.FileIO.super.readOverwrittenFileUtf8(path);
    Location file = locationOf(path);
    if (text.isEmpty()
        || !file.name().equals("LATEST")
        || !file.parent().name().equals("snapshot")) {
      return text;
    }
    boolean isTrue =
        text.get().matches("\\d{1,18}")
            && storage.stat(file.parent().resolve("snapshot-" + text.get())).isPresent();
    return isTrue ? text : Optional.empty();
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    Location location = locationOf(path);
    return statusOf(location).orElseThrow(() -> notFound(location));
  }

  @Override
  public boolean exists(Path path) throws IOException {
    return statusOf(locationOf(path)).isPresent();
  }

  private Optional<Status> statusOf(Location location) throws IOException {
    Optional<Status> file = storage.stat(location).map(Status::of);
    // Paimon looks for the next snapshot often, and that is never a directory.
    if (file.isPresent() || location.name().matches("snapshot-\\d+")) {
      return file;
    }
    ListPage page = storage.list(location, null, 1);
    return page.files().isEmpty() && page.directories().isEmpty() && page.nextPageToken() == null
        ? Optional.empty()
        : Optional.of(Status.ofDirectory(location));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    ListPage all = storage.listAll(locationOf(path));
    return Stream.concat(
            all.files().stream().map(Status::of),
            all.directories().stream().map(Status::ofDirectory))
        .toArray(FileStatus[]::new);
  }

  /** Deletes files only: directories come and go with them. */
  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (recursive) {
      for (FileStatus file : listFiles(path, true)) {
        storage.delete(locationOf(file.getPath()));
      }
    }
    storage.delete(locationOf(path));
    return true;
  }

  @Override
  public boolean mkdirs(Path path) {
    return true;
  }

  /** Copies a file, unless the target exists, and deletes it. */
  @Override
  public boolean rename(Path source, Path target) throws IOException {
    try (InputStream in = newInputStream(source);
        PendingFile out = storage.write(locationOf(target), WriteMode.CREATE)) {
      in.transferTo(out);
      out.commit();
    } catch (FileExistsException e) {
      return false;
    }
    return delete(source, false);
  }
}
