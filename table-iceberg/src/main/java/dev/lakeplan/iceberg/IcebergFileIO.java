package dev.lakeplan.iceberg;

import dev.lakeplan.fileio.FileExistsException;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Lets Iceberg's classes reach files through a Lakeplan {@link FileIO}. Not serializable. */
public final class IcebergFileIO implements org.apache.iceberg.io.FileIO {
  private static final long serialVersionUID = 1L;

  private final FileIO storage;
  private final Consumer<Location> guard;

  /** Bridges to the storage, which the caller closes. */
  public IcebergFileIO(FileIO storage) {
    this(storage, location -> {});
  }

  /** Calls the guard before each access. It throws to refuse a location. */
  IcebergFileIO(FileIO storage, Consumer<Location> guard) {
    this.storage = storage;
    this.guard = guard;
  }

  /**
   * Bridges to the storage, which the caller closes, and refuses with a {@code ForbiddenException}
   * every location outside the warehouse and its allowed locations.
   */
  public static IcebergFileIO confined(FileIO storage, WarehouseConfig config) {
    return new IcebergFileIO(storage, new AllowedLocations(config)::check);
  }

  @Override
  public InputFile newInputFile(String location) {
    return new BridgedInputFile(
        storage, location, checked(location), BridgedInputFile.UNKNOWN_LENGTH);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return new BridgedInputFile(storage, location, checked(location), length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new BridgedOutputFile(storage, location, checked(location));
  }

  @Override
  public void deleteFile(String location) {
    try {
      storage.delete(checked(location));
    } catch (IOException e) {
      throw unchecked(e);
    }
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private Location checked(String text) {
    Location location = Location.of(text);
    guard.accept(location);
    return location;
  }

  /** The exception by which Iceberg's classes know this failure. */
  static RuntimeException unchecked(IOException failure) {
    if (failure instanceof MissingFileException) {
      return new NotFoundException(failure, "%s", failure.getMessage());
    }
    if (failure instanceof FileExistsException) {
      return new AlreadyExistsException(failure, "%s", failure.getMessage());
    }
    return new UncheckedIOException(failure.getMessage(), failure);
  }
}
