package dev.lakeplan.fileio.s3;

import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.auth.AuthenticationType;
import org.gaul.s3proxy.nio2blob.FilesystemNio2BlobStore;
import software.amazon.awssdk.services.s3.S3Client;

/** A real S3 server on loopback, with one bucket. */
public record S3Store(URI uri, AutoCloseable server) implements AutoCloseable {
  public static final String ACCESS_KEY = "test-access-key";
  public static final String SECRET_KEY = "test-secret-key";
  public static final Location BUCKET = Location.of("s3://bucket");

  /** Starts S3Proxy, which keeps each object as a file below {@code folder/bucket}. */
  public static S3Store s3Proxy(Path folder) throws Exception {
    S3Proxy proxy =
        S3Proxy.builder()
            .blobStore(new FilesystemNio2BlobStore(folder.toString()))
            .endpoint(URI.create("http://127.0.0.1:0"))
            .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, ACCESS_KEY, SECRET_KEY)
            .stopTimeout(0)
            .build();
    proxy.start();
    return new S3Store(URI.create("http://127.0.0.1:" + proxy.getPort()), proxy::stop).withBucket();
  }

  /** Starts a MinIO server, which keeps its data below the folder. */
  public static S3Store minio(Path folder, String program) throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    ProcessBuilder command =
        new ProcessBuilder(
            program,
            "server",
            "--quiet",
            "--certs-dir",
            folder.resolve("certs").toString(),
            "--address",
            "127.0.0.1:" + port,
            folder.resolve("data").toString());
    command
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER",
                ACCESS_KEY,
                "MINIO_ROOT_PASSWORD",
                SECRET_KEY,
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off"));
    Process minio =
        command
            .redirectErrorStream(true)
            .redirectOutput(Path.of("target", "minio.log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(minio::destroyForcibly));
    return new S3Store(
            URI.create("http://127.0.0.1:" + port), () -> minio.destroyForcibly().waitFor())
        .withBucket();
  }

  private S3Store withBucket() throws IOException {
    try (S3Client client = client()) {
      new Retries(100, 100, 200)
          .send(
              BUCKET,
              () ->
                  client.listBuckets().buckets().isEmpty()
                      ? client.createBucket(request -> request.bucket(BUCKET.authority()))
                      : client);
    }
    return this;
  }

  S3Client client() {
    return S3Clients.create(S3Settings.of(settings(uri)));
  }

  /** The settings that reach a store at an endpoint, with quick retries and small parts. */
  public static Map<String, String> settings(URI endpoint) {
    return Map.of(
        "s3.endpoint",
        endpoint.toString(),
        "s3.path-style-access",
        "true",
        "s3.access-key-id",
        ACCESS_KEY,
        "s3.secret-access-key",
        SECRET_KEY,
        "s3.retry.min-wait-ms",
        "1",
        "s3.multipart.part-size-bytes",
        Integer.toString(5 << 20));
  }

  @Override
  public void close() throws Exception {
    server.close();
  }
}
