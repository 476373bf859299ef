package dev.lakeplan.fileio.s3;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.WriteMode;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

final class S3FileIO implements FileIO {
  private final S3Requests s3;
  private final S3ExistenceProbe probe;

  S3FileIO(S3Client client, S3Settings settings) {
    this.s3 = new S3Requests(client, settings);
    this.probe = new S3ExistenceProbe(s3);
  }

  @Override
  public InputStream read(Location file, long offset, long length) throws IOException {
    if (offset < 0 || length < 0) {
      throw new IllegalArgumentException("Negative offset or length for " + file);
    }
    // No range of no bytes can be asked for, and the bucket itself is no file.
    if (length == 0 || S3Requests.keyOf(file).isEmpty()) {
      if (s3.head(file).isEmpty()) {
        throw new MissingFileException(file, null);
      }
      return InputStream.nullInputStream();
    }
    return S3Range.open(s3, file, offset, length);
  }

  @Override
  public PendingFile write(Location file, WriteMode mode) {
    return new S3PendingFile(s3, file, mode);
  }

  @Override
  public Optional<FileStatus> stat(Location file) throws IOException {
    return s3.head(file)
        .map(found -> new FileStatus(file, found.contentLength(), found.lastModified()));
  }

  @Override
  public ListPage list(Location directory, @Nullable String pageToken, int limit)
      throws IOException {
    if (limit < 1) {
      throw new IllegalArgumentException("A page needs a positive limit, not " + limit);
    }
    String prefix = prefixOf(directory);
    ListObjectsV2Response page =
        s3.list(
            directory,
            ListObjectsV2Request.builder()
                .prefix(prefix)
                .maxKeys(Math.min(limit, S3ExistenceProbe.MAX_KEYS))
                .continuationToken(pageToken));
    return new ListPage(
        filesIn(page, directory),
        page.commonPrefixes().stream()
            .map(common -> directory.resolve(common.prefix().substring(prefix.length())))
            .filter(child -> !child.equals(directory))
            .toList(),
        Boolean.TRUE.equals(page.isTruncated()) ? page.nextContinuationToken() : null);
  }

  @Override
  public void listRecursively(Location directory, Consumer<FileStatus> visitor) throws IOException {
    ListObjectsV2Request.Builder request =
        ListObjectsV2Request.builder().prefix(prefixOf(directory));
    ListObjectsV2Response page;
    do {
      page = s3.listDeep(directory, request);
      filesIn(page, directory).forEach(visitor);
      request.continuationToken(page.nextContinuationToken());
    } while (Boolean.TRUE.equals(page.isTruncated()));
  }

  /** Without the slash, a listing of {@code t} would also hold {@code t2}. */
  private static String prefixOf(Location directory) {
    String key = S3Requests.keyOf(directory);
    return key.isEmpty() ? "" : key + "/";
  }

  private static List<FileStatus> filesIn(ListObjectsV2Response page, Location directory) {
    int start = prefixOf(directory).length();
    return page.contents().stream()
        .filter(object -> !object.key().endsWith("/"))
        .map(
            object ->
                new FileStatus(
                    directory.resolve(object.key().substring(start)),
                    object.size(),
                    object.lastModified()))
        .toList();
  }

  @Override
  public void deleteBatch(Collection<Location> files) throws IOException {
    for (Location left : new S3BulkDelete(s3).delete(files)) {
      delete(left);
    }
  }

  @Override
  public void delete(Location file) throws IOException {
    String key = S3Requests.keyOf(file);
    if (!key.isEmpty()) {
      s3.send(file, () -> s3.client().deleteObject(at -> at.bucket(file.authority()).key(key)));
    }
  }

  @Override
  public Set<Location> existsBatch(Collection<Location> files) throws IOException {
    return probe.existing(files);
  }

  @Override
  public void close() {
    probe.close();
    s3.client().close();
  }
}
