package dev.lakeplan.planner.core.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.UnsupportedScanException;
import dev.lakeplan.planner.core.oracle.Coverage.Case;
import dev.lakeplan.planner.core.oracle.Planners.State;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchPlanIdException;
import org.apache.iceberg.expressions.ExpressionParser;

/** One scan, asked by every kind of client, of planners in different states. */
final class ScanTrial {
  private final Dice dice;
  private final History history;
  private final Table table;
  private final Scan scan;
  private final Planners planners;
  private final Coverage coverage;

  ScanTrial(Dice dice, History history, Planners planners, Coverage coverage) {
    this.dice = dice;
    this.history = history;
    this.table = history.table();
    this.scan = Scan.random(dice, history);
    this.planners = planners;
    this.coverage = coverage;
  }

  void run() {
    String step = "Iceberg";
    try {
      Expected expected = new Expected(table, scan, coverage);
      PlanCheck check = new PlanCheck(dice, scan, expected, coverage);
      int turn = dice.between(0, 4);
      for (Client client : Client.values()) {
        State planning = State.values()[turn++ % State.values().length];
        State answering =
            dice.pick(Stream.of(State.values()).filter(state -> state != planning).toList());
        step =
            "%s, planned by %s and answered by %s in batches of %d"
                .formatted(client, planning, answering, planners.batchSize());
        ClientRules rules = new ClientRules(history, scan, client);
        if (!rules.readsNamesAsMeant()) {
          continue;
        }
        if (client == Client.LIBRARY) {
          askAsLibrary(rules, expected, check, planners.in(planning), planners.in(answering));
        } else {
          askOverWire(rules, expected, check, planners.in(planning), planners.in(answering));
        }
      }
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "scan: %s%nasked of: %s%n%s".formatted(scan.describe(history), step, e), e);
    }
  }

  private void askAsLibrary(
      ClientRules rules,
      Expected expected,
      PlanCheck check,
      ScanPlanner planner,
      ScanPlanner other) {
    ScanPlan plan = planner.plan(table, scan.libraryRequest());
    assertThat(plan.snapshotId())
        .isEqualTo(
            scan.snapshot() == null
                ? OptionalLong.empty()
                : OptionalLong.of(scan.snapshot().snapshotId()));
    List<Received> tasks = received(plan);
    check.verify(rules, expected.specs(), tasks);
    replay(plan, other, Client.LIBRARY)
        .ifPresent(again -> verifyReplay(rules, expected.specs(), check, tasks, received(again)));
  }

  private void askOverWire(
      ClientRules rules,
      Expected expected,
      PlanCheck check,
      ScanPlanner planner,
      ScanPlanner other) {
    Client client = rules.client();
    Map<Integer, PartitionSpec> specs = client.isJava() ? table.specs() : expected.specs();
    WireClient wire = new WireClient(table, scan, client, specs, coverage);
    if (client == Client.JAVA && history.formatVersion() >= 3) {
      assertThatThrownBy(() -> wire.plan(planner))
          .isInstanceOf(UnsupportedScanException.class)
          .hasMessageContaining("Reload the table");
      coverage.saw(Case.ROW_LINEAGE_REFUSED);
      return;
    }
    if (rules.sendsAmbiguousNanos()) {
      // A filter that fails by both schemas is reported as it failed by the first.
      assertThatThrownBy(() -> wire.plan(planner))
          .isInstanceOf(InvalidScanException.class)
          .matches(
              e ->
                  rules.fallsBackOnOtherSchema()
                      || e.getMessage().contains("microseconds or nanoseconds"));
      coverage.saw(Case.AMBIGUOUS_NANOS_REFUSED);
      return;
    }
    try {
      ScanPlan plan = wire.plan(planner);
      List<Received> tasks = wire.read(plan, other, planners.batchSize());
      check.verify(rules, specs, tasks);
      // Iceberg's response parser is what takes the time, so only some plans are read twice.
      if (dice.percent(30)) {
        replay(plan, other, client)
            .ifPresent(
                again ->
                    verifyReplay(
                        rules,
                        specs,
                        check,
                        tasks,
                        wire.read(again, planner, planners.batchSize())));
      }
    } catch (UnsupportedScanException refusal) {
      if (!rules.mayBeRefused()) {
        throw refusal;
      }
    }
  }

  private Optional<ScanPlan> replay(ScanPlan plan, ScanPlanner planner, Client client) {
    try {
      return Optional.of(planner.replay(table, plan.id(), client));
    } catch (NoSuchPlanIdException e) {
      assertThat(ExpressionParser.toJson(scan.filter().asked()).length())
          .as("a filter too long for a plan id: %s", e)
          .isGreaterThan(700);
      return Optional.empty();
    }
  }

  private void verifyReplay(
      ClientRules rules,
      Map<Integer, PartitionSpec> specs,
      PlanCheck check,
      List<Received> tasks,
      List<Received> replayed) {
    assertThat(pathsOf(replayed)).as("the replayed plan").isEqualTo(pathsOf(tasks));
    check.verify(rules, specs, replayed);
    coverage.saw(Case.REPLAYED);
  }

  private static List<String> pathsOf(List<Received> tasks) {
    return tasks.stream().map(task -> task.file().location()).toList();
  }

  private static List<Received> received(ScanPlan plan) {
    return StreamSupport.stream(plan.tasks().spliterator(), false).map(Received::of).toList();
  }
}
