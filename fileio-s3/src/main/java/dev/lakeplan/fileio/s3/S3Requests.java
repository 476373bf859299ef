package dev.lakeplan.fileio.s3;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.StorageException;
import java.io.IOException;
import java.util.Optional;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** The client with its retry policy, and the requests that several operations need. */
record S3Requests(S3Client client, S3Settings settings) {
  static String keyOf(Location location) {
    return location.path().substring(1);
  }

  <T> T send(Location location, Retries.Request<T> request) throws IOException {
    if (location.authority().isEmpty()) {
      throw new StorageException(location, "No bucket is named, as in s3://bucket/key", null);
    }
    return settings.retries.send(location, request);
  }

  /** One page of a listing of the directory's bucket, which does not descend below a slash. */
  ListObjectsV2Response list(Location directory, ListObjectsV2Request.Builder page)
      throws IOException {
    return listDeep(directory, page.delimiter("/"));
  }

  /** One page of a listing of the directory's bucket. */
  ListObjectsV2Response listDeep(Location directory, ListObjectsV2Request.Builder page)
      throws IOException {
    page.bucket(directory.authority()).encodingType(EncodingType.URL);
    return send(directory, () -> client.listObjectsV2(page.build()));
  }

  Optional<HeadObjectResponse> head(Location file) throws IOException {
    if (keyOf(file).isEmpty()) {
      return Optional.empty();
    }
    try {
      HeadObjectRequest request =
          HeadObjectRequest.builder().bucket(file.authority()).key(keyOf(file)).build();
      return Optional.of(send(file, () -> client.headObject(request)));
    } catch (MissingFileException e) {
      return Optional.empty();
    }
  }
}
