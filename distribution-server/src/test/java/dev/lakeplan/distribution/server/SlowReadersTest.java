package dev.lakeplan.distribution.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lakeplan.distribution.config.LoadLimits;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.distribution.testing.IdleClient;
import dev.lakeplan.testing.Http;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server with one place, and replies that no socket's buffers can hold. */
class SlowReadersTest {

  private static final byte[] BODY = new byte[12 << 20];

  @TempDir private Path folder;
  private final AtomicInteger givenUp = new AtomicInteger();
  private HttpServer server;

  @BeforeEach
  void start() {
    new Random(1).nextBytes(BODY);
    RouteTable routes =
        new RouteTable(
            List.of(
                post("/whole", out -> out.write(BODY)),
                post("/endless", this::writeUntilItFails),
                post(
                    "/broken",
                    out -> {
                      out.write(BODY);
                      throw new IllegalStateException("broken");
                    }),
                new Route("POST", "/small", Access.READ, call -> Reply.NO_CONTENT)));
    server =
        new HttpServer(
            new ServerConfig("127.0.0.1", 0, false, Optional.empty(), new LoadLimits(1, 8)),
            Optional.empty(),
            Guard.NONE,
            routes,
            Secrets.among(Map.of()));
    server.spoolIn(folder);
    server.start();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private static Route post(String path, Reply.Body body) {
    return new Route(
        "POST",
        path,
        Access.READ,
        call -> {
          call.body();
          return new Reply.Json(body);
        });
  }

  private void writeUntilItFails(OutputStream out) throws IOException {
    out.write(BODY);
    try {
      while (true) {
        out.write(BODY, 0, 1_000);
        LockSupport.parkNanos(1_000_000);
      }
    } finally {
      givenUp.incrementAndGet();
    }
  }

  private IdleClient ask(String path) throws IOException {
    return new IdleClient(server.uri(), path, "{}");
  }

  @Test
  void theyHoldNoPlaceAndStillGetEveryByte() throws IOException {
    try (IdleClient first = ask("/whole");
        IdleClient second = ask("/whole")) {
      assertThat(new Http(server.uri()).post("/small", "").status()).isEqualTo(204);
      assertThat(Arrays.equals(second.readBody(), BODY)).isTrue();
      assertThat(Arrays.equals(first.readBody(), BODY)).isTrue();
    }
  }

  @Test
  void withoutADiskTheyAreWaitedFor() throws IOException {
    server.spoolIn(Files.createFile(folder.resolve("no-folder")));
    try (IdleClient client = ask("/whole")) {
      LockSupport.parkNanos(Duration.ofMillis(400).toNanos());
      assertThat(Arrays.equals(client.readBody(), BODY)).isTrue();
    }
  }

  @Test
  void theWorkForOneThatLeavesStops() throws IOException {
    IdleClient client = ask("/endless");
    try (client) {
      LockSupport.parkNanos(Duration.ofMillis(400).toNanos());
    }
    await().until(() -> givenUp.get() == 1);
    assertThat(new Http(server.uri()).post("/small", "").status()).isEqualTo(204);
  }

  @Test
  void aReplyThatFailsAfterItWasSpooledDoesNotLookWhole() throws IOException {
    try (IdleClient client = ask("/broken")) {
      assertThat(new Http(server.uri()).post("/small", "").status()).isEqualTo(204);
      assertThatThrownBy(client::readBody).isInstanceOf(IOException.class);
    }
  }
}
