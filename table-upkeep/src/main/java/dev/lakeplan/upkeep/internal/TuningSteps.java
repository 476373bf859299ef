package dev.lakeplan.upkeep.internal;

import dev.lakeplan.format.TableState;
import dev.lakeplan.manifestsort.PassRequest;
import dev.lakeplan.upkeep.Advice;
import dev.lakeplan.upkeep.Advice.Cure;
import dev.lakeplan.upkeep.internal.TuningRecord.Change;
import dev.lakeplan.upkeep.internal.advice.Proposal;
import dev.lakeplan.upkeep.internal.advice.Proposal.Step;
import dev.lakeplan.valueindex.IndexRequest;
import java.util.ArrayList;
import java.util.List;

/** Makes the changes that the {@link Tuner} has chosen, and keeps their record. */
record TuningSteps(Jobs jobs, TableState state) {

  Outcome follow(TuningRecord before, Proposal proposal) {
    TuningRecord record = before;
    List<Outcome> outcomes = new ArrayList<>();
    for (Step step : proposal.steps()) {
      record =
          record
              .begin(new Change(step.advice().cure(), step.columns()), step.rewrittenBytes(), now())
              .write(state);
      outcomes.add(take(step));
      record = record.finish(now()).write(state);
    }
    if (proposal.design().rewrite() != null && proposal.design().newIndexes().isEmpty()) {
      // Look-ups would read every new file until the next round.
      outcomes.add(jobs.index(outcomes.get(0).writtenBytes()));
    }
    if (proposal.forecast() != null) {
      record.withReview(new TuningRecord.Review(now(), proposal.forecast())).write(state);
    }
    return outcomes.stream()
        .filter(Outcome::noteworthy)
        .reduce(Outcome::then)
        .orElse(outcomes.get(0));
  }

  private long now() {
    return jobs.toolkit().clock().millis();
  }

  private Outcome take(Step step) {
    Advice advice = step.advice();
    String columns = String.join(", ", advice.columns());
    Outcome outcome;
    if (step.compaction() != null) {
      outcome = jobs.compact(step.compaction(), advice.costBytes());
    } else if (step.manifestOrder() != null) {
      outcome = jobs.mergeManifests(PassRequest.ordinary().withOrder(step.manifestOrder()));
    } else {
      outcome =
          jobs.index(IndexRequest.defaults().withColumns(advice.columns()), advice.costBytes());
    }
    return advice.cure() == Cure.COMPACT
        ? outcome
        : Outcome.noted(
                switch (advice.cure()) {
                  case SORT -> "Sorted the rows by " + columns;
                  case Z_ORDER -> "Sorted the rows in a Z-order of " + columns;
                  case INDEX -> "Made a value index of " + columns;
                  default -> "Sorted the manifests by " + columns;
                })
            .then(outcome);
  }

  Outcome dropIndex(TuningRecord after, String name) {
    jobs.index(IndexRequest.defaults().withDropped(List.of(name)), 0);
    after.write(state);
    return Outcome.noted("Dropped the value index of " + name + ", which tuning had made");
  }
}
