package dev.lakeplan.fileio.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.TransientStorageException;
import dev.lakeplan.fileio.WriteMode;
import dev.lakeplan.fileio.internal.DirectoryWalk;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.hdfs.protocol.DirectoryListing;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.jspecify.annotations.Nullable;

record HdfsFileIO(DfsClients clients) implements FileIO {
  /** A whole file can be read again if another took its name meanwhile. */
  private static final RetryPolicy<byte[]> IF_REPLACED =
      RetryPolicy.<byte[]>builder()
          .handleIf(e -> e instanceof TransientStorageException lost && HdfsRange.wasReplaced(lost))
          .withMaxAttempts(3)
          .build();

  @Override
  public InputStream read(Location file, long offset, long length) throws IOException {
    if (offset < 0 || length < 0) {
      throw new IllegalArgumentException("Negative offset or length for " + file);
    }
    return clients.call(file, path -> HdfsRange.open(path, offset, length));
  }

  @Override
  public byte[] read(Location file) throws IOException {
    try {
      return Failsafe.with(IF_REPLACED).get(() -> FileIO.super.read(file));
    } catch (FailsafeException e) {
      throw e.getCause() instanceof IOException failure ? failure : HdfsFailures.translate(file, e);
    }
  }

  @Override
  public PendingFile write(Location file, WriteMode mode) throws IOException {
    return clients.call(file, path -> new HdfsPendingFile(path, mode));
  }

  @Override
  public Optional<FileStatus> stat(Location file) throws IOException {
    return clients.call(file, HdfsPath::file).map(found -> status(file, found));
  }

  @Override
  public ListPage list(Location directory, @Nullable String pageToken, int limit)
      throws IOException {
    if (limit < 1) {
      throw new IllegalArgumentException("A page needs a positive limit, not " + limit);
    }
    return list(directory, pageToken, limit, false);
  }

  @Override
  public void listRecursively(Location directory, Consumer<FileStatus> visitor) throws IOException {
    DirectoryWalk.visit(
        directory, (each, token) -> list(each, token, Integer.MAX_VALUE, true), visitor);
  }

  private ListPage list(
      Location directory, @Nullable String pageToken, int limit, boolean withTemporary)
      throws IOException {
    byte[] after = pageToken == null ? HdfsFileStatus.EMPTY_NAME : pageToken.getBytes(UTF_8);
    return clients
        .call(directory, path -> path.childrenAfter(after))
        .map(listing -> page(directory, listing, limit, withTemporary))
        .orElseGet(() -> new ListPage(List.of(), List.of(), null));
  }

  private static ListPage page(
      Location directory, DirectoryListing listing, int limit, boolean withTemporary) {
    HdfsFileStatus[] children = listing.getPartialListing();
    List<FileStatus> files = new ArrayList<>();
    List<Location> directories = new ArrayList<>();
    int taken = 0;
    while (taken < children.length && files.size() + directories.size() < limit) {
      HdfsFileStatus child = children[taken++];
      Location location = directory.resolve(child.getLocalName());
      if (child.isDirectory()) {
        directories.add(location);
      } else if (withTemporary || !HdfsPendingFile.isTemporary(location.name())) {
        files.add(status(location, child));
      }
    }
    boolean more = taken < children.length || listing.hasMore();
    return new ListPage(files, directories, more ? children[taken - 1].getLocalName() : null);
  }

  @Override
  public void delete(Location file) throws IOException {
    clients.call(file, path -> path.file().isPresent() && path.client.delete(path.text, false));
  }

  @Override
  public Set<Location> existsBatch(Collection<Location> files) throws IOException {
    Set<Location> found = new HashSet<>();
    for (List<Location> siblings :
        files.stream().collect(Collectors.groupingBy(Location::parent)).values()) {
      found.addAll(new HdfsExistenceProbe(clients, siblings).run());
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    clients.close();
  }

  private static FileStatus status(Location file, HdfsFileStatus status) {
    return new FileStatus(
        file, status.getLen(), Instant.ofEpochMilli(status.getModificationTime()));
  }
}
