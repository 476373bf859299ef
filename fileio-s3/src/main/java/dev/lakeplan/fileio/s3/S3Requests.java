package dev.lakeplan.fileio.s3;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.StorageException;
import java.io.IOException;
import java.util.Optional;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/** The client with its retry policy, and the requests that several operations need. */
record S3Requests(S3Client client, S3Settings settings) {
  static String keyOf(Location location) {
    return location.path().substring(1);
  }

  /** What the keys in a directory start with. */
  static String prefixOf(Location directory) {
    return keyOf(directory).isEmpty() ? "" : keyOf(directory) + "/";
  }

  <T> T send(Location location, Retries.Request<T> request) throws IOException {
    if (location.authority().isEmpty()) {
      throw new StorageException(location, "No bucket is named, as in s3://bucket/key", null);
    }
    return settings.retries.send(location, request);
  }

  Optional<HeadObjectResponse> head(Location file) throws IOException {
    if (keyOf(file).isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          send(
              file,
              () ->
                  client.headObject(request -> request.bucket(file.authority()).key(keyOf(file)))));
    } catch (MissingFileException e) {
      return Optional.empty();
    }
  }
}
