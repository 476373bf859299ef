package dev.lakeplan.fileio.local;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.WriteMode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

final class LocalFileIO implements FileIO {
  @Override
  public InputStream read(Location file, long offset, long length) throws IOException {
    if (offset < 0 || length < 0) {
      throw new IllegalArgumentException("Negative offset or length for " + file);
    }
    if (stat(file).isEmpty()) {
      throw new MissingFileException(file, null);
    }
    try {
      return new LocalRange(file, FileChannel.open(path(file)), offset, length);
    } catch (IOException e) {
      throw LocalFailures.translate(file, e);
    }
  }

  @Override
  public PendingFile write(Location file, WriteMode mode) throws IOException {
    try {
      return new LocalPendingFile(file, mode);
    } catch (IOException e) {
      throw LocalFailures.translate(file, e);
    }
  }

  @Override
  public Optional<FileStatus> stat(Location file) throws IOException {
    return attributes(file).filter(found -> !found.isDirectory()).map(found -> status(file, found));
  }

  @Override
  public ListPage list(Location directory, @Nullable String pageToken, int limit)
      throws IOException {
    if (limit < 1) {
      throw new IllegalArgumentException("A page needs a positive limit, not " + limit);
    }
    List<String> names = namesAfter(directory, pageToken == null ? "" : pageToken);
    List<FileStatus> files = new ArrayList<>();
    List<Location> directories = new ArrayList<>();
    for (String name : names.subList(0, Math.min(limit, names.size()))) {
      Location child = directory.resolve(name);
      Optional<BasicFileAttributes> found = attributes(child);
      if (found.isPresent() && found.get().isDirectory()) {
        directories.add(child);
      } else if (found.isPresent()) {
        files.add(status(child, found.get()));
      }
    }
    return new ListPage(files, directories, names.size() > limit ? names.get(limit - 1) : null);
  }

  private static List<String> namesAfter(Location directory, String last) throws IOException {
    return namesIn(directory).stream()
        .filter(name -> name.compareTo(last) > 0 && !LocalPendingFile.isTemporary(name))
        .sorted()
        .toList();
  }

  private static List<String> namesIn(Location directory) throws IOException {
    try (Stream<Path> children = Files.list(path(directory))) {
      return children.map(child -> child.getFileName().toString()).toList();
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    } catch (IOException e) {
      throw LocalFailures.translate(directory, e);
    }
  }

  @Override
  public void listRecursively(Location directory, Consumer<FileStatus> visitor) throws IOException {
    Deque<Location> waiting = new ArrayDeque<>(List.of(directory));
    while (!waiting.isEmpty()) {
      Location next = waiting.pop();
      for (String name : namesIn(next)) {
        Location child = next.resolve(name);
        Optional<BasicFileAttributes> found = attributes(child, LinkOption.NOFOLLOW_LINKS);
        if (found.isPresent() && found.get().isDirectory()) {
          waiting.push(child);
        } else if (found.isPresent() && found.get().isRegularFile()) {
          visitor.accept(status(child, found.get()));
        }
      }
    }
  }

  @Override
  public void delete(Location file) throws IOException {
    if (stat(file).isEmpty()) {
      return;
    }
    try {
      Files.deleteIfExists(path(file));
    } catch (IOException e) {
      throw LocalFailures.translate(file, e);
    }
  }

  private static Optional<BasicFileAttributes> attributes(Location location, LinkOption... links)
      throws IOException {
    try {
      return Optional.of(Files.readAttributes(path(location), BasicFileAttributes.class, links));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      if (Files.isRegularFile(path(location.parent()))) {
        return Optional.empty();
      }
      throw LocalFailures.translate(location, e);
    }
  }

  private static FileStatus status(Location file, BasicFileAttributes attributes) {
    return new FileStatus(file, attributes.size(), attributes.lastModifiedTime().toInstant());
  }

  private static Path path(Location location) {
    return Path.of(location.path());
  }
}
