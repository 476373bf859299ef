package dev.lakeplan.upkeep.internal;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Durations;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableState;
import dev.lakeplan.format.iceberg.internal.QueriedTable;
import dev.lakeplan.querylog.internal.ShapeStats;
import dev.lakeplan.querylog.internal.Workload;
import dev.lakeplan.upkeep.Advice.Cure;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.Need;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.upkeep.internal.advice.Advisor;
import dev.lakeplan.upkeep.internal.advice.Proposal;
import dev.lakeplan.upkeep.internal.advice.ScanReads;
import dev.lakeplan.valueindex.internal.store.ChosenColumns;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;

/** Finds the next step of tuning for one table, by its query log. */
final class Tuner {

  private static final double FEWEST_SCANS = 49.5;

  private final Toolkit toolkit;
  private final FormatTable table;
  private final TableState state;
  private final UpkeepPolicy policy;
  private final Table current;
  private final long now;
  private final Workload workload;
  private final TuningRecord record;
  private final TuningSteps steps;

  /** Reads the log of a table that is a {@link QueriedTable}. */
  Tuner(Jobs jobs, TableState state, UpkeepPolicy policy) {
    this.toolkit = jobs.toolkit();
    this.table = jobs.table();
    this.state = state;
    this.policy = policy;
    this.current = ((QueriedTable) table).current();
    this.now = toolkit.clock().millis();
    this.workload = toolkit.workloadOf(current);
    this.record = TuningRecord.read(state);
    this.steps = new TuningSteps(jobs, state);
  }

  Optional<Task> next() {
    return Optional.ofNullable(record.review())
        .flatMap(this::review)
        .or(
            () ->
                record
                    .standing()
                    .filter(choice -> choice.change().cure() == Cure.INDEX)
                    .flatMap(index -> check(index).stream())
                    .findFirst())
        .or(this::improvement);
  }

  /** Compares a forecast with the scans that came after its change. */
  private Optional<Task> review(TuningRecord.Review review) {
    return workload.shapes().stream()
        .filter(
            stats ->
                stats.shape().equals(review.forecast().shape())
                    && stats.recent().fromMs() > review.timeMs())
        .findFirst()
        .map(
            stats ->
                task(
                    "New scans show what the last change has done",
                    () -> compare(review.forecast(), stats)));
  }

  private Outcome compare(Proposal.Forecast forecast, ShapeStats stats) {
    record.withReview(null).write(state);
    return Outcome.noted(
        "Scans where %s now plan %s. They planned %s before, and the estimate was %s"
            .formatted(
                forecast.shape().text(current.schema()),
                ScanReads.of(stats.recent()).text(),
                forecast.before().text(),
                forecast.after().text()));
  }

  /** Lets go of an index that a person has dropped, and drops one that nothing uses. */
  private Optional<Task> check(TuningRecord.Choice index) {
    int column = index.change().columns().get(0);
    String chosenAs = ChosenColumns.of(current.properties()).get(column);
    String name =
        Optional.ofNullable(current.schema().findColumnName(column))
            .orElse(Objects.requireNonNullElse(chosenAs, "a dropped column"));
    if (chosenAs == null) {
      return Optional.of(
          task(
              "Someone has dropped the value index of " + name,
              () -> {
                record.giveUp(index.change(), now).write(state);
                return Outcome.noted("Tuning no longer makes or drops an index of " + name);
              }));
    }
    // A log without any look-up of the column has been deleted, and knows only the time since.
    long logStart =
        workload.shapes().stream().mapToLong(stats -> stats.total().fromMs()).min().orElse(now);
    long used = Math.max(index.sinceMs(), workload.lastLookups().getOrDefault(column, logStart));
    return now - used < policy.unusedIndexAge().toMillis()
        ? Optional.empty()
        : Optional.of(
            task(
                "No scan has looked up %s for %s"
                    .formatted(name, Durations.format(policy.unusedIndexAge())),
                () -> steps.dropIndex(record.forget(index), name)));
  }

  private Optional<Task> improvement() {
    if (workload.shapes().stream().mapToDouble(stats -> stats.scansAt(now)).sum() < FEWEST_SCANS) {
      return Optional.empty();
    }
    Advisor advisor =
        new Advisor(
            table,
            workload,
            toolkit.threads(),
            policy.runs(JobKind.INDEX)
                && record.attemptsOfDay(now).allMatch(TuningRecord.Attempt::done),
            now);
    TuningRules rules = new TuningRules(current, policy, record, advisor.sortMarks(), true, now);
    Optional<Proposal> best = advisor.forFiles(rules).filter(Tuner::isEvident);
    return best.filter(this::isAffordable)
        .or(() -> advisor.forFiles(rules.withoutRewrites()).filter(Tuner::isEvident))
        .or(
            () ->
                advisor
                    .forManifests(rules)
                    .filter(
                        order ->
                            isEvident(order)
                                && isAffordable(order)
                                && rules.allowsManifestOrder(order.steps().get(0).columns())))
        .or(() -> best)
        .map(this::follow);
  }

  private static boolean isEvident(Proposal proposal) {
    return proposal.helpedScans() >= FEWEST_SCANS;
  }

  private boolean isAffordable(Proposal proposal) {
    long bytes = proposal.steps().stream().mapToLong(Proposal.Step::rewrittenBytes).sum();
    return bytes == 0
        || bytes
            <= policy.tuningBudget()
                - record.attemptsOfDay(now).mapToLong(TuningRecord.Attempt::rewrittenBytes).sum();
  }

  private Task follow(Proposal proposal) {
    boolean affordable = isAffordable(proposal);
    String reason =
        proposal.steps().stream()
                .map(step -> step.advice().reason())
                .distinct()
                .collect(Collectors.joining(". "))
            + (affordable
                ? ""
                : ". That is more than is left of the daily budget of "
                    + ByteSizes.format(policy.tuningBudget()));
    return new Task(
        new Need(
            JobKind.TUNE,
            reason,
            affordable,
            Math.max(
                1, proposal.steps().stream().mapToLong(step -> step.advice().savedFiles()).sum()),
            proposal.steps().stream().mapToLong(step -> step.advice().costBytes()).sum()),
        () -> affordable ? steps.follow(record, proposal) : Outcome.nothing(reason));
  }

  private static Task task(String reason, Supplier<Outcome> work) {
    return new Task(new Need(JobKind.TUNE, reason, true, 0, 0), work);
  }
}
