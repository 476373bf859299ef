package dev.lakeplan.iceberg;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.WriteMode;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Storage that refuses every location but the allowed ones. The caller closes what it wraps. */
record ConfinedStorage(FileIO storage, AllowedLocations allowed) implements FileIO {
  @Override
  public InputStream read(Location file, long offset, long length) throws IOException {
    return storage.read(checked(file), offset, length);
  }

  @Override
  public PendingFile write(Location file, WriteMode mode) throws IOException {
    return storage.write(checked(file), mode);
  }

  @Override
  public boolean createIfAbsent(Location file, byte[] content) throws IOException {
    return storage.createIfAbsent(checked(file), content);
  }

  @Override
  public void replace(Location file, byte[] content) throws IOException {
    storage.replace(checked(file), content);
  }

  @Override
  public Optional<FileStatus> stat(Location file) throws IOException {
    return storage.stat(checked(file));
  }

  @Override
  public ListPage list(Location directory, @Nullable String pageToken, int limit)
      throws IOException {
    return storage.list(checked(directory), pageToken, limit);
  }

  @Override
  public void delete(Location file) throws IOException {
    storage.delete(checked(file));
  }

  /** Most of a batch is absent, and needs no check beyond its folder's. */
  @Override
  public Set<Location> existsBatch(Collection<Location> files) throws IOException {
    files.stream().map(Location::parent).distinct().forEach(allowed::check);
    Set<Location> found = storage.existsBatch(files);
    found.forEach(allowed::check);
    return found;
  }

  private Location checked(Location location) {
    allowed.check(location);
    return location;
  }
}
