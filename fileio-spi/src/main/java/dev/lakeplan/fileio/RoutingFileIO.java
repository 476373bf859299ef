package dev.lakeplan.fileio;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends each call to the backend of its location's scheme, which it opens on first use. A call for
 * a scheme that no provider serves throws {@link StorageException}. It is thread-safe, and closing
 * it closes the backends.
 */
public final class RoutingFileIO implements FileIO {
  private final Map<String, FileIOProvider> providers = new TreeMap<>();
  private final IdentityHashMap<FileIOProvider, FileIO> opened = new IdentityHashMap<>();
  private final Map<String, String> properties;

  /**
   * Routes among the given providers.
   *
   * @param providers the backends to choose from
   * @param properties all storage settings, which each provider gets when its backend is opened
   * @throws IllegalArgumentException if two providers claim one scheme
   */
  public RoutingFileIO(Iterable<FileIOProvider> providers, Map<String, String> properties) {
    this.properties = Map.copyOf(properties);
    for (FileIOProvider provider : providers) {
      for (String scheme : provider.schemes()) {
        FileIOProvider rival = this.providers.put(scheme, provider);
        if (rival != null) {
          throw new IllegalArgumentException(
              "Both %s and %s serve the scheme '%s'. Remove one of them"
                  .formatted(rival.getClass().getName(), provider.getClass().getName(), scheme));
        }
      }
    }
  }

  /**
   * Routes among the providers on the class path. Local disk is always among them.
   *
   * @param properties all storage settings
   * @return the storage, which the caller closes
   * @throws IllegalArgumentException if two providers claim one scheme
   */
  public static RoutingFileIO load(Map<String, String> properties) {
    return new RoutingFileIO(ServiceLoader.load(FileIOProvider.class), properties);
  }

  /**
   * Opens the backend of a location now, so that its absence or its bad settings show at once.
   *
   * @param location any location with the backend's scheme. It need not exist.
   * @throws StorageException if no backend serves the location's scheme
   * @throws IllegalArgumentException if the backend's settings have a mistake
   */
  public void prepare(Location location) throws IOException {
    backend(location);
  }

  private synchronized FileIO backend(Location location) throws IOException {
    FileIOProvider provider = providers.get(location.scheme());
    if (provider == null) {
      throw new StorageException(
          location,
          "No storage plugin serves the scheme '%s' (loaded: %s). Put one in the plugins folder to reach"
              .formatted(location.scheme(), String.join(", ", providers.keySet())),
          null);
    }
    FileIO backend = opened.get(provider);
    if (backend == null) {
      backend = provider.create(properties);
      opened.put(provider, backend);
    }
    return backend;
  }

  @Override
  public InputStream read(Location file, long offset, long length) throws IOException {
    return backend(file).read(file, offset, length);
  }

  @Override
  public byte[] read(Location file) throws IOException {
    return backend(file).read(file);
  }

  @Override
  public PendingFile write(Location file, WriteMode mode) throws IOException {
    return backend(file).write(file, mode);
  }

  @Override
  public boolean createIfAbsent(Location file, byte[] content) throws IOException {
    return backend(file).createIfAbsent(file, content);
  }

  @Override
  public void replace(Location file, byte[] content) throws IOException {
    backend(file).replace(file, content);
  }

  @Override
  public Optional<FileStatus> stat(Location file) throws IOException {
    return backend(file).stat(file);
  }

  @Override
  public ListPage list(Location directory, @Nullable String pageToken, int limit)
      throws IOException {
    return backend(directory).list(directory, pageToken, limit);
  }

  @Override
  public void delete(Location file) throws IOException {
    backend(file).delete(file);
  }

  @Override
  public void listRecursively(Location directory, Consumer<FileStatus> visitor) throws IOException {
    backend(directory).listRecursively(directory, visitor);
  }

  @Override
  public void deleteBatch(Collection<Location> files) throws IOException {
    for (List<Location> group : byScheme(files)) {
      backend(group.get(0)).deleteBatch(group);
    }
  }

  private static Collection<List<Location>> byScheme(Collection<Location> files) {
    return files.stream().collect(Collectors.groupingBy(Location::scheme)).values();
  }

  @Override
  public Set<Location> existsBatch(Collection<Location> files) throws IOException {
    Set<Location> found = new HashSet<>();
    for (List<Location> group : byScheme(files)) {
      found.addAll(backend(group.get(0)).existsBatch(group));
    }
    return found;
  }

  @Override
  public synchronized void close() throws IOException {
    for (FileIO backend : opened.values()) {
      backend.close();
    }
    opened.clear();
  }
}
