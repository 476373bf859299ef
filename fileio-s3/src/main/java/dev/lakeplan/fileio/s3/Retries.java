package dev.lakeplan.fileio.s3;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.StorageException;
import dev.lakeplan.fileio.TransientStorageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ThreadLocalRandom;
import software.amazon.awssdk.core.exception.SdkException;

/** Repeats a request that failed in passing, after waits that double, with jitter. */
record Retries(int count, long minWaitMillis, long maxWaitMillis) {
  interface Request<T> {
    T send() throws IOException;
  }

  /** Sends a request, and reports its failure in the SPI's terms. */
  <T> T send(Location location, Request<T> request) throws IOException {
    for (int attempt = 0; ; attempt++) {
      StorageException failure;
      try {
        return request.send();
      } catch (SdkException | IOException | UncheckedIOException e) {
        failure = S3Failures.translate(location, e);
      }
      if (!(failure instanceof TransientStorageException) || attempt >= count) {
        throw failure;
      }
      long longest = Math.min(maxWaitMillis, minWaitMillis << Math.min(attempt, 30));
      try {
        Thread.sleep(ThreadLocalRandom.current().nextLong(longest / 2, longest + 1));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new StorageException(location, "Interrupted while waiting to retry", failure);
      }
    }
  }
}
