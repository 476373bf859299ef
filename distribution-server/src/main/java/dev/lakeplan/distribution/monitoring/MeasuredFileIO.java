package dev.lakeplan.distribution.monitoring;

import dev.lakeplan.distribution.monitoring.StorageMeter.Operation;
import dev.lakeplan.distribution.monitoring.StorageMeter.Outcome;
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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Forwards every method, those with a default too, since a backend may do them better. */
final class MeasuredFileIO implements FileIO {
  private final FileIO storage;
  private final StorageMeter meter;

  MeasuredFileIO(FileIO storage, StorageMeter meter) {
    this.storage = storage;
    this.meter = meter;
  }

  @Override
  public InputStream read(Location file, long offset, long length) throws IOException {
    StorageRequest request = new StorageRequest(meter, file, Operation.READ);
    return new MeasuredInput(request.get(() -> storage.read(file, offset, length)), request);
  }

  @Override
  public byte[] read(Location file) throws IOException {
    StorageRequest request = new StorageRequest(meter, file, Operation.READ);
    byte[] content = request.get(() -> storage.read(file));
    request.moved(content.length);
    request.end(Outcome.OK);
    return content;
  }

  @Override
  public PendingFile write(Location file, WriteMode mode) throws IOException {
    StorageRequest request = new StorageRequest(meter, file, Operation.WRITE);
    return new MeasuredOutput(request.get(() -> storage.write(file, mode)), request);
  }

  @Override
  public boolean createIfAbsent(Location file, byte[] content) throws IOException {
    StorageRequest request = new StorageRequest(meter, file, Operation.WRITE);
    request.moved(content.length);
    boolean created = request.get(() -> storage.createIfAbsent(file, content));
    request.end(created ? Outcome.OK : Outcome.EXISTS);
    return created;
  }

  @Override
  public void replace(Location file, byte[] content) throws IOException {
    StorageRequest request = new StorageRequest(meter, file, Operation.WRITE);
    request.moved(content.length);
    request.run(() -> storage.replace(file, content));
    request.end(Outcome.OK);
  }

  @Override
  public Optional<FileStatus> stat(Location file) throws IOException {
    StorageRequest request = new StorageRequest(meter, file, Operation.STAT);
    Optional<FileStatus> status = request.get(() -> storage.stat(file));
    request.end(status.isPresent() ? Outcome.OK : Outcome.MISSING);
    return status;
  }

  @Override
  public ListPage list(Location directory, @Nullable String pageToken, int limit)
      throws IOException {
    return inOneStep(directory, Operation.LIST, () -> storage.list(directory, pageToken, limit));
  }

  @Override
  public ListPage listAll(Location directory) throws IOException {
    return inOneStep(directory, Operation.LIST, () -> storage.listAll(directory));
  }

  @Override
  public void listRecursively(Location directory, Consumer<FileStatus> visitor) throws IOException {
    StorageRequest request = new StorageRequest(meter, directory, Operation.LIST);
    request.run(() -> storage.listRecursively(directory, visitor));
    request.end(Outcome.OK);
  }

  @Override
  public void deleteBatch(Collection<Location> files) throws IOException {
    if (!files.isEmpty()) {
      StorageRequest request = new StorageRequest(meter, files.iterator().next(), Operation.DELETE);
      request.run(() -> storage.deleteBatch(files));
      request.end(Outcome.OK);
    }
  }

  @Override
  public void delete(Location file) throws IOException {
    StorageRequest request = new StorageRequest(meter, file, Operation.DELETE);
    request.run(() -> storage.delete(file));
    request.end(Outcome.OK);
  }

  @Override
  public Set<Location> existsBatch(Collection<Location> files) throws IOException {
    return files.isEmpty()
        ? storage.existsBatch(files)
        : inOneStep(
            files.iterator().next(), Operation.EXISTS_BATCH, () -> storage.existsBatch(files));
  }

  @Override
  public void close() throws IOException {
    storage.close();
  }

  private <T> T inOneStep(Location location, Operation operation, StorageRequest.Step<T> step)
      throws IOException {
    StorageRequest request = new StorageRequest(meter, location, operation);
    T result = request.get(step);
    request.end(Outcome.OK);
    return result;
  }
}
