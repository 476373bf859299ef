package dev.lakeplan.fileio.s3;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectLockRule;

/** Runs the program that the variable MINIO_SERVER names. CI must set it. */
@EnabledIf("isWanted")
@Tag("slow")
class MinioIT extends S3Conformance {
  static boolean isWanted() {
    return System.getenv("MINIO_SERVER") != null || "true".equals(System.getenv("CI"));
  }

  @Test
  void aBucketWithObjectLockTakesSmallAndLargeFiles() throws IOException {
    try (S3Client client = store.client()) {
      client.createBucket(request -> request.bucket("locked").objectLockEnabledForBucket(true));
      ObjectLockRule rule =
          ObjectLockRule.builder()
              .defaultRetention(keep -> keep.mode("GOVERNANCE").days(1))
              .build();
      client.putObjectLockConfiguration(
          request ->
              request
                  .bucket("locked")
                  .objectLockConfiguration(lock -> lock.objectLockEnabled("Enabled").rule(rule)));

      for (int size : new int[] {10, largeFileBytes()}) {
        Location file = Location.of("s3://locked/" + size);
        assertThat(io().createIfAbsent(file, content(size))).isTrue();
        assertThat(io().read(file)).isEqualTo(content(size));
        assertThat(
                client
                    .headObject(request -> request.bucket("locked").key(file.name()))
                    .objectLockModeAsString())
            .isEqualTo("GOVERNANCE");
      }
    }
  }

  @Override
  S3Store start(Path folder) throws IOException {
    return S3Store.minio(
        folder, requireNonNull(System.getenv("MINIO_SERVER"), "MINIO_SERVER is not set"));
  }
}
