package dev.lakeplan.benchmarks;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.ByteArraySeekableStream;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;

/**
 * Read-only storage for Paimon as a peer, at the least cost: our client, and one request for each
 * call.
 */
record PaimonStorage(FileIO storage) implements org.apache.paimon.fs.FileIO {
  private record Status(Path getPath, long getLen, long getModificationTime, boolean isDir)
      implements FileStatus {
    static FileStatus of(dev.lakeplan.fileio.FileStatus file) {
      return new Status(
          new Path(file.location().toString()), file.size(), file.modified().toEpochMilli(), false);
    }
  }

  @Override
  public SeekableInputStream newInputStream(Path path) throws IOException {
    try {
      return new ByteArraySeekableStream(storage.read(Location.of(path.toString())));
    } catch (MissingFileException e) {
      throw new FileNotFoundException(e.getMessage());
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return Status.of(
        storage
            .stat(Location.of(path.toString()))
            .orElseThrow(() -> new FileNotFoundException(path.toString())));
  }

  @Override
  public boolean exists(Path path) throws IOException {
    return storage.stat(Location.of(path.toString())).isPresent();
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return storage.listAll(Location.of(path.toString())).files().stream()
        .map(Status::of)
        .toArray(FileStatus[]::new);
  }

  @Override
  public boolean isObjectStore() {
    return true;
  }

  @Override
  public void configure(CatalogContext context) {}

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean delete(Path path, boolean recursive) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean mkdirs(Path path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean rename(Path source, Path target) {
    throw new UnsupportedOperationException();
  }
}
