package dev.lakeplan.planner.core.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.core.RestRequests;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.rest.PlanStatus;
import org.apache.iceberg.rest.requests.FetchScanTasksRequest;
import org.apache.iceberg.rest.requests.FetchScanTasksRequestParser;
import org.apache.iceberg.rest.requests.PlanTableScanRequestParser;
import org.apache.iceberg.rest.responses.FetchScanTasksResponse;
import org.apache.iceberg.rest.responses.FetchScanTasksResponseParser;
import org.apache.iceberg.rest.responses.PlanTableScanResponse;
import org.apache.iceberg.rest.responses.PlanTableScanResponseParser;
import org.apache.iceberg.util.JsonUtil;

/** Speaks the REST protocol's JSON with a planner, through Iceberg's own writers and parsers. */
final class WireClient {
  private final Table table;
  private final Scan scan;
  private final Client client;
  private final Map<Integer, PartitionSpec> specs;
  private final Coverage coverage;

  private interface Body {
    void writeJson(OutputStream out) throws IOException;
  }

  WireClient(
      Table table, Scan scan, Client client, Map<Integer, PartitionSpec> specs, Coverage coverage) {
    this.table = table;
    this.scan = scan;
    this.client = client;
    this.specs = specs;
    this.coverage = coverage;
  }

  ScanPlan plan(ScanPlanner planner) {
    byte[] body = PlanTableScanRequestParser.toJson(scan.restRequest()).getBytes(UTF_8);
    return planner.plan(table, RestRequests.scan(body, table, client).build());
  }

  /** Reads the plan's response, and has another planner answer each of its plan-tasks. */
  List<Received> read(ScanPlan plan, ScanPlanner other, int batchSize) {
    JsonNode first = json(plan::writeJson);
    PlanTableScanResponse response =
        PlanTableScanResponseParser.fromJson(first, specs, scan.caseSensitive());
    assertThat(response.planStatus()).isEqualTo(PlanStatus.COMPLETED);
    assertThat(response.planId()).isEqualTo(plan.id());
    List<Received> tasks = received(first, response.fileScanTasks(), batchSize);
    for (String token : Objects.requireNonNullElse(response.planTasks(), List.<String>of())) {
      coverage.saw(Coverage.Case.PLAN_TASK_FETCHED);
      byte[] body =
          FetchScanTasksRequestParser.toJson(new FetchScanTasksRequest(token)).getBytes(UTF_8);
      JsonNode page = json(other.fetch(table, RestRequests.planTask(body), client)::writeJson);
      FetchScanTasksResponse fetched =
          FetchScanTasksResponseParser.fromJson(page, specs, scan.caseSensitive());
      assertThat(fetched.planTasks()).as("plan-tasks in a page").isNullOrEmpty();
      tasks.addAll(received(page, fetched.fileScanTasks(), batchSize));
    }
    return tasks;
  }

  private List<Received> received(JsonNode page, List<FileScanTask> parsed, int batchSize) {
    assertThat(parsed).hasSizeLessThanOrEqualTo(batchSize);
    List<Received> tasks = new ArrayList<>();
    for (FileScanTask task : parsed) {
      Expression sent =
          ExpressionParser.fromJson(
              page.get("file-scan-tasks").get(tasks.size()).get("residual-filter"));
      Expression residual =
          client.isJava()
              ? evaluatedAgain(task, sent)
              : Predicates.replace(sent, this::withInfinities);
      tasks.add(new Received(task.file(), task.deletes(), sent, residual));
    }
    return tasks;
  }

  /**
   * The Java client binds a residual to the current schema, also when it travels in time. A column
   * that has since lost its name makes it throw, which no planner can prevent.
   */
  private Expression evaluatedAgain(FileScanTask task, Expression sent) {
    if (Predicates.in(sent).stream()
        .anyMatch(predicate -> table.schema().findField(predicate.ref().name()) == null)) {
      return sent;
    }
    return task.residual();
  }

  /** JSON has no infinity. Other clients read its name; Iceberg's Java parser does not. */
  private Expression withInfinities(UnboundPredicate<?> predicate) {
    return switch (Predicates.typeOf(predicate, scan.schema()).typeId()) {
      case FLOAT ->
          Predicates.withValues(predicate, literal -> Float.valueOf(literal.value().toString()));
      case DOUBLE ->
          Predicates.withValues(predicate, literal -> Double.valueOf(literal.value().toString()));
      default -> predicate;
    };
  }

  private JsonNode json(Body body) {
    try {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      body.writeJson(out);
      JsonNode json = JsonUtil.mapper().readTree(out.toByteArray());
      // Nor has JSON a NaN, and Iceberg's parser rejects its name as a partition value.
      for (JsonNode partition : json.findValues("partition")) {
        for (int pos = 0; pos < partition.size(); pos++) {
          if ("NaN".equals(partition.get(pos).textValue())) {
            ((ArrayNode) partition).set(pos, DoubleNode.valueOf(Double.NaN));
          }
        }
      }
      return json;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
