package dev.lakeplan.distribution.upstream;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.IcebergFileIO;
import dev.lakeplan.iceberg.internal.DerivedFiles;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * A table's files, for one caller: by the credentials vended to it, or else by the server's own
 * access inside the allowed locations. Not serializable.
 */
final class TableFiles implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;

  /** The two ways to storage. */
  record Storage(FileIO own, Function<Map<String, String>, FileIO> vended) {}

  private final Storage storage;
  private final Supplier<VendedCredentials> credentials;

  TableFiles(Storage storage, Supplier<VendedCredentials> credentials) {
    this.storage = storage;
    this.credentials = credentials;
  }

  /** Fails as a first read of the table would. It makes no request to storage. */
  void checkReaches(TableMetadata table) {
    Snapshot snapshot = table.currentSnapshot();
    if (snapshot != null && snapshot.manifestListLocation() != null) {
      newInputFile(snapshot.manifestListLocation());
    }
  }

  @Override
  public InputFile newInputFile(String location) {
    return at(location, io -> io.newInputFile(location));
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return at(location, io -> io.newInputFile(location, length));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return at(location, io -> io.newOutputFile(location));
  }

  @Override
  public void deleteFile(String location) {
    new IcebergFileIO(storageAt(location)).deleteFile(location);
  }

  /** The storage for a folder or a file. */
  FileIO storageAt(String location) {
    return vendedFor(location).orElse(storage.own());
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return at(prefix, io -> DerivedFiles.list(io, prefix));
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private <T> T at(String location, Function<IcebergFileIO, T> action) {
    Optional<FileIO> vended = vendedFor(location);
    if (vended.isPresent()) {
      return action.apply(new IcebergFileIO(vended.get()));
    }
    try {
      return action.apply(new IcebergFileIO(storage.own()));
    } catch (ForbiddenException e) {
      throw new ForbiddenException(
          e,
          "The upstream catalog vends no credentials for this file, and the server may not use its own. %s",
          e.getMessage());
    }
  }

  private Optional<FileIO> vendedFor(String text) {
    Location location = Location.of(text);
    return location.isLocal()
        ? Optional.empty()
        : credentials.get().at(location).map(storage.vended());
  }
}
