package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.server.LakeplanServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Loads the classes that commands and a server's first requests need, so that the launcher can
 * archive them. It reads no settings, and works in a warehouse of its own.
 */
final class TrainingRun {
  private static final String TABLE = "/v1/namespaces/db/tables/t";

  private TrainingRun() {}

  /** Takes an empty folder. */
  public static void main(String[] arguments) throws IOException {
    PlannerWarmUp.run();
    String warehouse = Path.of(arguments[0], "warehouse").toString();
    try (LakeplanServer server =
        LakeplanServer.start(Map.of("warehouse", warehouse, "port", "0"))) {
      PlannerWarmUp.createIn(server.warehouse().tables());
      post(
          server.uri().resolve(TABLE + "/plan"),
          "{\"filter\": {\"type\": \"gt\", \"term\": \"id\", \"value\": 5}}");
      post(server.uri().resolve(TABLE), "{\"requirements\": [], \"updates\": []}");
    }
    for (List<String> command :
        List.of(
            List.of("plan", "--where", "id > 0 and at >= '1970-01-01T00:00:00Z'"),
            List.of("plan", "--explain", "--json"),
            List.of("inspect"))) {
      String[] line =
          Stream.concat(command.stream(), Stream.of("db.t", "--warehouse", warehouse))
              .toArray(String[]::new);
      if (new Cli(Map.of(), OutputStream.nullOutputStream(), System.err).run(line) != 0) {
        System.exit(1);
      }
    }
    System.exit(0);
  }

  private static void post(URI route, String json) throws IOException {
    HttpURLConnection request = (HttpURLConnection) route.toURL().openConnection(Proxy.NO_PROXY);
    request.setDoOutput(true);
    try (OutputStream out = request.getOutputStream()) {
      out.write(json.getBytes(UTF_8));
    }
    request.getInputStream().close();
  }
}
