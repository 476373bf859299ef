package dev.lakeplan.iceberg.internal.io;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.WriteMode;
import dev.lakeplan.iceberg.WarehouseConfig;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;

/**
 * Storage that refuses every location outside the warehouse and its allowed locations, whatever dot
 * segments or links a path holds. The caller closes what it wraps.
 */
public final class ConfinedStorage implements FileIO {
  private final FileIO storage;
  private final List<Location> roots = new ArrayList<>();
  private final Location stateDirectory;
  private final String bounds;

  public ConfinedStorage(FileIO storage, WarehouseConfig config) {
    this(storage, config, "the warehouse. To allow it, add it to allowed-locations");
  }

  /** Confines storage to the folders of one table. */
  public ConfinedStorage(FileIO storage, Location table, List<Location> otherFolders) {
    this(storage, new WarehouseConfig(table, otherFolders, Map.of()), "the table's own folders");
  }

  private ConfinedStorage(FileIO storage, WarehouseConfig config, String bounds) {
    this.storage = storage;
    this.bounds = bounds;
    roots.add(resolved(config.location()));
    config.allowedLocations().forEach(root -> roots.add(resolved(root)));
    stateDirectory = resolved(config.stateDirectory());
  }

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

  @Override
  public void listRecursively(Location directory, Consumer<FileStatus> visitor) throws IOException {
    storage.listRecursively(checked(directory), visitor);
  }

  /** A delete acts on a link and not on its target, so checking the folders is enough. */
  @Override
  public void deleteBatch(Collection<Location> files) throws IOException {
    files.stream().map(Location::parent).distinct().forEach(this::checked);
    storage.deleteBatch(files);
  }

  /** Most of a batch is absent, and needs no check beyond its folder's. */
  @Override
  public Set<Location> existsBatch(Collection<Location> files) throws IOException {
    files.stream().map(Location::parent).distinct().forEach(this::checked);
    Set<Location> found = storage.existsBatch(files);
    found.forEach(this::checked);
    return found;
  }

  /**
   * Returns a location that is allowed.
   *
   * @throws ForbiddenException for any other
   */
  public Location checked(Location location) {
    Location target = resolved(location);
    if (stateDirectory.contains(target)) {
      throw new ForbiddenException("Location %s is reserved for Lakeplan's own files", location);
    }
    if (hasParentSegment(target) || roots.stream().noneMatch(root -> root.contains(target))) {
      throw new ForbiddenException("Location %s is outside %s", location, bounds);
    }
    // A write or a delete acts on a link to a file, and not on the file.
    if (isLinkToFile(location)) {
      checked(location.parent());
    }
    return location;
  }

  private static boolean isLinkToFile(Location location) {
    if (!location.isLocal()) {
      return false;
    }
    Path path = Path.of(location.path());
    return Files.isSymbolicLink(path) && !Files.isDirectory(path);
  }

  private static boolean hasParentSegment(Location location) {
    return (location.path() + "/").contains("/../");
  }

  /** Follows the links in that part of a local path which exists. */
  private static Location resolved(Location location) {
    if (!location.isLocal()) {
      return location;
    }
    Path existing = Path.of(location.path());
    Path rest = Path.of("");
    while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
      if (!existing.endsWith(".")) {
        rest = existing.getFileName().resolve(rest);
      }
      existing = existing.getParent();
    }
    try {
      return Location.of(existing.toRealPath().resolve(rest));
    } catch (NoSuchFileException e) {
      if (Files.isSymbolicLink(existing)) {
        throw new ForbiddenException(e, "Location %s goes through a broken link", location);
      }
      return resolved(location); // Deleted since the check above.
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot resolve " + location + ": " + e, e);
    }
  }
}
