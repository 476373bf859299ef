package dev.lakeplan.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionParser;

/**
 * Plans over HTTP, and fetches every page: in parallel where the server hands out several
 * plan-tasks. Until the clock stops, it only reads each response and finds the plan-tasks in it.
 */
final class HttpPlanner implements Planner {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String PLAN_TASKS = "\"plan-tasks\":[";
  private static final ThreadLocal<byte[]> BUFFERS =
      ThreadLocal.withInitial(() -> new byte[1 << 20]);

  /** The server's answer was no plan. */
  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final int status;

    Refusal(int status, String body) {
      super(status + " " + body);
      this.status = status;
    }
  }

  /** How a client reads the body of a reply. */
  interface Pace {
    InputStream of(InputStream body) throws IOException;
  }

  private final String tableUrl;
  private final Pace pace;

  HttpPlanner(String serverUrl, TableIdentifier table) {
    this(serverUrl, table, body -> body);
  }

  /** The pace applies to the first page of each plan. */
  HttpPlanner(String serverUrl, TableIdentifier table, Pace pace) {
    this.pace = pace;
    this.tableUrl = serverUrl + "/v1/namespaces/" + table.namespace() + "/tables/" + table.name();
  }

  @Override
  public Timed timed(Expression filter) {
    String request = "{\"filter\":" + ExpressionParser.toJson(filter) + "}";
    long start = System.nanoTime();
    String first = post("/plan", request, pace);
    List<String> tokens = planTasks(first);

    List<String> fetched = new ArrayList<>();
    while (!tokens.isEmpty()) {
      fetched.addAll(tokens);
      tokens = tokens.parallelStream().flatMap(token -> planTasks(page(token)).stream()).toList();
    }
    long nanos = System.nanoTime() - start;
    // Gigabytes of pages are not kept. They are fetched again to be checked.
    Answer rest =
        fetched.parallelStream()
            .map(token -> answer(page(token)))
            .reduce(Answer.EMPTY, Answer::plus);
    return new Timed(nanos, answer(first).plus(rest));
  }

  private String page(String token) {
    return post("/tasks", "{\"plan-task\":\"" + token + "\"}", body -> body);
  }

  private String post(String path, String body, Pace reading) {
    try {
      HttpURLConnection connection =
          (HttpURLConnection) URI.create(tableUrl + path).toURL().openConnection();
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setDoOutput(true);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body.getBytes(UTF_8));
      }
      if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
        try (InputStream in = connection.getErrorStream()) {
          throw new Refusal(connection.getResponseCode(), new String(in.readAllBytes(), UTF_8));
        }
      }
      try (InputStream in = connection.getInputStream()) {
        try {
          return readAll(reading.of(in));
        } catch (IOException e) {
          connection.disconnect();
          throw e;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Everything in these tables is ASCII. */
  private static String readAll(InputStream in) throws IOException {
    byte[] bytes = BUFFERS.get();
    int size = in.readNBytes(bytes, 0, bytes.length);
    while (size == bytes.length) {
      bytes = Arrays.copyOf(bytes, size * 2);
      BUFFERS.set(bytes);
      size += in.readNBytes(bytes, size, bytes.length - size);
    }
    return new String(bytes, 0, size, StandardCharsets.ISO_8859_1);
  }

  private static List<String> planTasks(String text) {
    int start = text.indexOf(PLAN_TASKS);
    String list =
        start < 0 ? "" : text.substring(start + PLAN_TASKS.length(), text.indexOf(']', start));
    return list.isEmpty()
        ? List.of()
        : List.of(list.substring(1, list.length() - 1).split("\",\"", -1));
  }

  private static Answer answer(String response) {
    JsonNode page;
    try {
      page = JSON.readTree(response);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Answer answer = Answer.EMPTY;
    for (JsonNode task : page.get("file-scan-tasks")) {
      List<String> deletes = new ArrayList<>();
      for (JsonNode reference : task.path("delete-file-references")) {
        JsonNode delete = page.get("delete-files").get(reference.intValue());
        deletes.add(delete.get("file-path").asText() + delete.get("content-offset"));
      }
      answer = answer.plus(Answer.of(task.get("data-file").get("file-path").asText(), deletes));
    }
    return answer;
  }
}
