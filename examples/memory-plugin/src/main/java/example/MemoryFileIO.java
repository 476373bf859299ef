package example;

import dev.lakeplan.fileio.FileExistsException;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.WriteMode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** Files in a map. These five methods are all that a backend must write. */
final class MemoryFileIO implements FileIO {
  private record Stored(ByteBuffer content, FileStatus status) {}

  private final ConcurrentMap<Location, Stored> files = new ConcurrentHashMap<>();

  @Override
  public InputStream read(Location file, long offset, long length) throws IOException {
    Stored stored = files.get(file);
    if (stored == null) {
      throw new MissingFileException(file, null);
    }
    byte[] bytes = new byte[stored.content().remaining()];
    stored.content().get(0, bytes);
    int from = (int) Math.min(offset, bytes.length);
    return new ByteArrayInputStream(bytes, from, (int) Math.min(length, bytes.length - from));
  }

  @Override
  public PendingFile write(Location file, WriteMode mode) {
    return new PendingFile() {
      private final ByteArrayOutputStream content = new ByteArrayOutputStream();

      @Override
      public void write(byte[] bytes, int offset, int length) {
        content.write(bytes, offset, length);
      }

      @Override
      public void commit() throws IOException {
        Stored stored =
            new Stored(
                ByteBuffer.wrap(content.toByteArray()),
                new FileStatus(file, content.size(), Instant.now()));
        if (mode == WriteMode.REPLACE) {
          files.put(file, stored);
        } else if (files.putIfAbsent(file, stored) != null) {
          throw new FileExistsException(file, null);
        }
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public Optional<FileStatus> stat(Location file) {
    return Optional.ofNullable(files.get(file)).map(Stored::status);
  }

  @Override
  public ListPage list(Location directory, String pageToken, int limit) {
    TreeMap<String, Location> children = new TreeMap<>();
    for (Location file : files.keySet()) {
      for (Location child = file;
          directory.contains(child) && !child.equals(directory);
          child = child.parent()) {
        if (child.parent().equals(directory)) {
          children.put(child.name(), child);
        }
      }
    }
    Collection<Location> rest =
        children.tailMap(pageToken == null ? "" : pageToken, false).values();
    List<Location> page = rest.stream().limit(limit).toList();
    return new ListPage(
        page.stream().flatMap(child -> stat(child).stream()).toList(),
        page.stream().filter(child -> !files.containsKey(child)).toList(),
        rest.size() > limit ? page.get(limit - 1).name() : null);
  }

  @Override
  public void delete(Location file) {
    files.remove(file);
  }
}
