package dev.lakeplan.program;

import static dev.lakeplan.testing.Keystores.PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Keystores;
import dev.lakeplan.testing.Program;
import dev.lakeplan.testing.ServerProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The program as it is deployed: with TLS and tokens, and stopped by a signal. */
@Tag("slow")
class ProductionIT {
  private static final String TOKEN = "0123456789abcdef";

  @TempDir private Path folder;

  private static SSLContext trusting(Path keystore) throws Exception {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(KeyStore.getInstance(keystore.toFile(), PASSWORD.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  private static HttpResponse<String> get(SSLContext tls, URI url, String token) throws Exception {
    return HttpClient.newBuilder()
        .sslContext(tls)
        .build()
        .send(
            HttpRequest.newBuilder(url).header("Authorization", "Bearer " + token).build(),
            HttpResponse.BodyHandlers.ofString());
  }

  private ServerProcess serve(String settings) throws IOException {
    Path file = Files.writeString(folder.resolve("lakeplan.properties"), settings);
    return Program.built().on(folder.resolve("warehouse")).serve("--config", file.toString());
  }

  @Test
  void itSpeaksOnlyTlsAndTakesUpARenewedCertificate() throws Exception {
    Path served = Keystores.create(folder, "first");
    Path renewed = Keystores.create(folder, "second");
    SSLContext first = trusting(served);
    SSLContext second = trusting(renewed);
    try (ServerProcess server =
        serve(
            "tls.keystore=%s\ntls.keystore-password=%s\nauth.tokens.a.secret=%s"
                .formatted(served, PASSWORD, TOKEN))) {
      URI config = server.http().server().resolve("/v1/config");
      Http plain = new Http(URI.create("http://" + config.getAuthority()));

      assertThat(config).hasScheme("https");
      assertThat(get(first, config, TOKEN).body()).contains("endpoints");
      assertThat(get(first, config, "wrong").statusCode()).isEqualTo(401);
      assertThatThrownBy(() -> plain.get("/health")).isInstanceOf(UncheckedIOException.class);
      assertThatThrownBy(() -> get(second, config, TOKEN)).isInstanceOf(IOException.class);

      Files.move(renewed, served, StandardCopyOption.ATOMIC_MOVE);
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() -> get(second, config, TOKEN).statusCode() == 200);
    }
  }

  @Test
  void aKeystoreThatCannotServeIsNamedAtTheStart() throws Exception {
    Path pem = Files.writeString(folder.resolve("key.pem"), "-----BEGIN PRIVATE KEY-----");
    Map.of(
            pem,
            "not a PKCS #12",
            Keystores.create(folder, "k"),
            "password",
            folder.resolve("none"),
            "no such file")
        .forEach(
            (file, reason) ->
                assertThatThrownBy(
                        () -> new TestServer(folder, Map.of(Key.TLS_KEYSTORE, file.toString())))
                    .hasMessageContainingAll(file.toString(), reason));
  }

  @Test
  void onSigtermItStopsBeingReadyThenRefusesNewRequestsAndFinishesTheRunningOnes()
      throws Exception {
    byte[] body = "{\"namespace\": [\"db\"]}".getBytes(UTF_8);
    try (ServerProcess server = serve("drain-delay=3s");
        Socket running = new Socket("127.0.0.1", server.http().server().getPort())) {
      Http http = server.http();
      BufferedReader answer =
          new BufferedReader(new InputStreamReader(running.getInputStream(), UTF_8));
      running
          .getOutputStream()
          .write(
              "POST /v1/namespaces HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
                  .formatted(body.length)
                  .getBytes(UTF_8));
      assertThat(answer.readLine() + answer.readLine()).contains("100");
      http.get("/ready").ok();

      server.process().toHandle().destroy();
      await().until(() -> http.get("/ready").text().contains("stopping"));
      http.get("/v1/namespaces").ok();
      await().until(() -> http.get("/v1/namespaces").status() == 503);
      assertThat(http.get("/v1/config").headers().firstValue("Retry-After")).isPresent();
      assertThat(server.process().waitFor(1_500, TimeUnit.MILLISECONDS)).isFalse();
      running.getOutputStream().write(body);

      assertThat(answer.readLine()).contains("200");
      assertThat(server.process().waitFor()).isEqualTo(128 + 15);
    }
  }
}
