package dev.lakeplan.fileio.s3;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.StorageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/** Deletes up to a thousand objects in a request. */
record S3BulkDelete(S3Requests s3) {
  private static final int MAX_KEYS = 1_000;

  /** A key is sent as XML, which cannot hold some characters, and whose parsers change others. */
  private static final Pattern PLAIN_KEY =
      Pattern.compile("(?! )[^\\p{Cc}\\x{FFFE}\\x{FFFF}]+(?<! )");

  /**
   * Returns the files that it has not deleted. A request for each of those either succeeds, or
   * fails with the reason.
   */
  List<Location> delete(Collection<Location> files) throws IOException {
    List<Location> left = new ArrayList<>();
    Map<String, List<Location>> byBucket = new HashMap<>();
    for (Location file : files) {
      if (PLAIN_KEY.matcher(S3Requests.keyOf(file)).matches()) {
        byBucket.computeIfAbsent(file.authority(), bucket -> new ArrayList<>()).add(file);
      } else {
        left.add(file);
      }
    }
    for (List<Location> bucket : byBucket.values()) {
      for (int from = 0; from < bucket.size(); from += MAX_KEYS) {
        left.addAll(
            deleteInOneRequest(bucket.subList(from, Math.min(bucket.size(), from + MAX_KEYS))));
      }
    }
    return left;
  }

  private List<Location> deleteInOneRequest(List<Location> files) throws IOException {
    List<ObjectIdentifier> keys =
        files.stream()
            .map(file -> ObjectIdentifier.builder().key(S3Requests.keyOf(file)).build())
            .toList();
    DeleteObjectsRequest request =
        DeleteObjectsRequest.builder()
            .bucket(files.get(0).authority())
            .delete(all -> all.objects(keys).quiet(true))
            .build();
    DeleteObjectsResponse answer;
    try {
      answer = s3.send(files.get(0), () -> s3.client().deleteObjects(request));
    } catch (StorageException e) {
      // Some stores lack this request, and others refuse the checksum that it must carry.
      if (Stream.of(400, 405, 501).anyMatch(status -> S3Failures.hasStatus(e, status))) {
        return files;
      }
      throw e;
    }
    Set<String> failed = answer.errors().stream().map(S3Error::key).collect(Collectors.toSet());
    return files.stream().filter(file -> failed.contains(S3Requests.keyOf(file))).toList();
  }
}
