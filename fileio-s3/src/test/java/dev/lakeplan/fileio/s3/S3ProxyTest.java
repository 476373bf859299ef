package dev.lakeplan.fileio.s3;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;

class S3ProxyTest extends S3Conformance {
  @Override
  S3Store start(Path folder) throws Exception {
    return S3Store.s3Proxy(folder);
  }

  @Test
  @Override
  @Disabled("S3Proxy keeps objects as files, and answers 500 here. MinIO runs this test.")
  protected void aLocationBelowAFileIsMissing() throws IOException {
    super.aLocationBelowAFileIsMissing();
  }
}
