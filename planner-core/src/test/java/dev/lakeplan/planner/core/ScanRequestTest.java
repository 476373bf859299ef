package dev.lakeplan.planner.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.PruningReport.Amount;
import dev.lakeplan.planner.ScanLimits;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanRequest;
import java.io.IOException;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.ExpressionParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScanRequestTest extends PlannerTestBase {
  private static String chain(int terms, IntFunction<String> operator) {
    StringBuilder json = new StringBuilder();
    for (int i = 1; i < terms; i++) {
      json.append("{'type':'")
          .append(operator.apply(i))
          .append("','right':{'type':'eq','term':'id','value':")
          .append(i * 1000)
          .append("},'left':");
    }
    return "{'filter':" + json + "{'type':'eq','term':'id','value':15}" + "}".repeat(terms);
  }

  @Test
  void explainWeighsWhatEachStageRemoves() {
    fixture.append(2, "us");
    fixture.append(3, "eu");
    fixture.append(8, "eu", "us");
    PruningReport report = planner.explain(table, ScanRequest.where("region = 'eu' and id >= 110"));
    assertThat(report.total()).isEqualTo(new Amount(3, 13, 1300));
    assertThat(report.stages())
        .extracting(PruningReport.Stage::removed)
        .containsExactly(
            new Amount(1, 2, 200),
            new Amount(1, 3, 300),
            new Amount(0, 4, 400),
            new Amount(0, 3, 300));
    assertThat(report.planned()).isEqualTo(new Amount(1, 1, 100));
  }

  @Test
  void minRowsCountsOnlyRowsThatAreSureToMatch() {
    fixture.append(6, "eu", "us");
    fixture.deleteIn("us");
    assertThat(Fixture.numbers(post(Client.REST, "{'min-rows-requested':11}").tasks()))
        .containsExactly(0, 1, 2);
    assertThat(
            post(
                    Client.REST,
                    "{'min-rows-requested':10,'filter':{'type':'eq','term':'region','value':'eu'}}")
                .tasks())
        .hasSize(1);
    assertThat(
            post(
                    Client.REST,
                    "{'min-rows-requested':1,'filter':{'type':'gt','term':'amount','value':1}}")
                .tasks())
        .hasSize(6);
  }

  @Test
  void anEmptyTableHasAnEmptyPlan() throws IOException {
    JsonNode response = Fixture.json(post(Client.REST, ""));
    assertThat(response.get("status").asText()).isEqualTo("completed");
    assertThat(response.get("file-scan-tasks")).hasToString("[]");
    assertThat(planner.replay(table, response.get("plan-id").asText(), Client.REST).tasks())
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'lt','left':{'type':'reference','name':'id'},'right':10}",
        "{'type':'gt','left':{'type':'literal','value':10,'data-type':'long'},'right':{'type':'reference','id':1}}",
        "{'type':'in','child':{'type':'reference','term':'id'},'values':{'type':'literals','data-type':'long','values':[1,2]}}",
        "{'type':'eq','left':{'type':'apply','function':'truncate','arguments':[10,{'type':'reference','id':1}]},'right':0}",
        "{'type':'and','left':{'type':'true'},'right':{'type':'not','child':{'type':'gt-eq','term':'id','value':9.5}}}"
      })
  void everyFormOfTheSpecificationIsRead(String filter) {
    fixture.append(3, "eu");
    assertThat(
            Fixture.numbers(
                post(
                        Client.REST,
                        "{'select':['_file','_partition.region','*'],'stats-fields':[null],'filter':"
                            + filter
                            + "}")
                    .tasks()))
        .containsExactly(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {'filter':                                              | malformed JSON at line 1
          {} {}                                                   | malformed JSON
          []                                                      | must be a JSON object
          {'snapshot-id':'1'}                                     | 'snapshot-id' must be a 64-bit integer
          {'snapshot-id':1}                                       | Unknown snapshot 1
          {'start-snapshot-id':1}                                 | needs both
          {'snapshot-id':1,'start-snapshot-id':1,'end-snapshot-id':2} | cannot have both
          {'min-rows-requested':-1}                               | cannot be negative
          {'select':['regoin']}                                   | Did you mean 'region'?
          {'stats-fields':['amout']}                              | Did you mean 'amount'?
          {'filter':{'type':'eq','term':'ID','value':1}}          | Unknown column 'ID'. Did you mean 'id'?
          {'filter':{'type':'eq','term':'id','value':null}}       | needs 'value'
          {'filter':{'type':'in','term':'id','values':[null]}}    | A literal must be
          {'filter':{'type':'eq','term':'id','value':'x'}}        | Cannot compare 'id' (long) with "x"
          {'filter':{'type':'eq','term':'amount','value':'NaN'}}  | is-nan
          {'filter':{'type':'is-nan','term':'id'}}                | cannot be NaN
          {'filter':{'type':'like','term':'id'}}                  | Unknown type of filter expression: 'like'
          {'filter':{'type':'is-null','term':{'type':'transform','transform':'day','term':'id'}}} | Cannot apply the transform 'day'
          {'filter':{'type':'eq','left':1,'right':1}}             | one column against one literal
          """)
  void aBadRequestNamesItsCause(String body, String cause) {
    fixture.append(1, "eu");
    assertThatThrownBy(() -> post(Client.REST, body))
        .isInstanceOf(InvalidScanException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aMistakeInTextIsPlacedEvenWhenOnlyTheSchemaShowsIt() {
    assertThatThrownBy(() -> plan("id = 1 and not amont > 1"))
        .hasMessageContainingAll("position 16", "Did you mean 'amount'?");
  }

  @Test
  void longChainsArePlannedAndTheirResidualsStayShallow() throws IOException {
    fixture.append(3, "eu");
    JsonNode tasks =
        Fixture.json(post(Client.JAVA, chain(ScanLimits.MAX_FILTER_DEPTH, i -> "or")))
            .get("file-scan-tasks");
    assertThat(tasks).hasSize(1);
    assertThat(ExpressionParser.fromJson(tasks.get(0).get("residual-filter")).op())
        .isEqualTo(Operation.OR);
  }

  @Test
  void theDeepestAlternationIsPlanned() throws IOException {
    fixture.append(150, "eu");
    ScanPlan plan =
        post(
            Client.JAVA,
            chain(ScanLimits.MAX_FILTER_ALTERNATIONS + 1, i -> i % 2 == 0 ? "or" : "and")
                .replace("'eq'", "'not-eq'"));
    assertThat(Fixture.json(plan).get("file-scan-tasks")).hasSize(100);
    assertThat(planner.fetch(table, plan.planTasks().get(0), Client.JAVA).tasks()).hasSize(50);
  }

  @Test
  void aJavaClientMayUseTodaysNamesOnAPinnedSnapshotThatACommitHasOvertaken() {
    fixture.append(2, "eu");
    String request =
        "{'snapshot-id':%d,'use-snapshot-schema':true,'filter':{'type':'lt','term':'key','value':5}}"
            .formatted(table.currentSnapshot().snapshotId());
    table.updateSchema().renameColumn("id", "key").commit();
    fixture.append(1, "eu");
    assertThat(Fixture.numbers(post(Client.JAVA, request).tasks())).containsExactly(0);
    assertThatThrownBy(() -> post(Client.REST, request))
        .hasMessageContaining("Unknown column 'key'");
  }

  @Test
  void limitsAreNamed() {
    String values =
        LongStream.rangeClosed(0, ScanLimits.MAX_FILTER_VALUES)
            .mapToObj(Long::toString)
            .collect(Collectors.joining(","));
    assertThatThrownBy(() -> post(Client.REST, chain(50_000, i -> "or")))
        .hasMessageContaining("filter depth is 2000");
    assertThatThrownBy(() -> post(Client.REST, chain(300, i -> i % 2 == 0 ? "or" : "and")))
        .hasMessageContaining("200 levels");
    assertThatThrownBy(() -> plan("id in (" + values + ")")).hasMessageContaining("100000 values");
    assertThatThrownBy(() -> plan("id = 1 or ".repeat(10_000) + "id = 2"))
        .hasMessageContaining("10000 predicates");
  }

  @Test
  void anIncrementalScanNeedsAnAncestorButNotALiveOne() {
    fixture.append(1, "eu");
    long first = table.currentSnapshot().snapshotId();
    fixture.append(2, "eu");
    long second = table.currentSnapshot().snapshotId();
    assertThatThrownBy(
            () -> planner.plan(table, ScanRequest.builder().appendsBetween(second, first).build()))
        .hasMessageContaining("no ancestor");
    table.expireSnapshots().expireSnapshotId(first).commit();
    assertThat(
            Fixture.numbers(
                planner
                    .plan(table, ScanRequest.builder().appendsBetween(first, second).build())
                    .tasks()))
        .containsExactly(1, 2);
    assertThat(
            planner
                .plan(table, ScanRequest.builder().appendsBetween(second, second).build())
                .tasks())
        .isEmpty();
  }
}
