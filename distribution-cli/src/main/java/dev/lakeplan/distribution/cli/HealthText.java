package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Shell;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.Need;
import dev.lakeplan.upkeep.TableHealth;
import dev.lakeplan.upkeep.UpkeepStatus;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of an inspection that tells of data files, deletes, snapshots and upkeep.
 *
 * @param arguments what a suggested command needs to reach the same warehouse
 */
record HealthText(TableHealth health, @Nullable UpkeepStatus upkeep, String arguments) {
  /** The line for the summary. */
  String snapshots() {
    return "Snapshots     %s. Only older ones hold %s, of which %s can be reclaimed now\n"
        .formatted(
            Words.number(health.snapshots()),
            ByteSizes.format(health.historyBytes()),
            ByteSizes.format(health.reclaimableBytes()));
  }

  /** Manifests, the value index and the queries have sections of their own. */
  String advice() {
    StringBuilder text = new StringBuilder();
    for (Need need : health.needs()) {
      if (!Set.of(JobKind.MANIFESTS, JobKind.INDEX, JobKind.TUNE).contains(need.job())) {
        text.append(
            "\n%s:\n  lakeplan %s %s%s\n"
                .formatted(
                    need.reason(), need.job().label(), Shell.quoted(health.table()), arguments));
      }
    }
    if (health.historyBytes() > health.bytes() && health.reclaimableBytes() == 0) {
      text.append(
          "\nOlder snapshots hold more than the table does. To see what a shorter retention would free:\n  lakeplan expire %s --older-than 1h --dry-run%s\n"
              .formatted(Shell.quoted(health.table()), arguments));
    }
    return text + new QueriesText(arguments).advice(health.advice());
  }

  String history() {
    if (upkeep == null || (upkeep.jobs().isEmpty() && !upkeep.paused())) {
      return "";
    }
    return (upkeep.paused() ? "\nUpkeep, which is paused\n" : "\nUpkeep\n")
        + upkeep.jobs().stream().map(HealthText::line).collect(Collectors.joining());
  }

  private static String line(JobRecord job) {
    long bytes = job.readBytes() + job.deletedBytes();
    return InspectionText.printable(
            "  %s  %-9s  %-7s  %s%s"
                .formatted(
                    Instant.ofEpochMilli(job.startedMs()).truncatedTo(ChronoUnit.SECONDS),
                    job.job().label(),
                    job.state().name().toLowerCase(Locale.ROOT),
                    Stream.of(job.error(), job.result(), job.reason())
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElseThrow(),
                    bytes == 0 ? "" : " (" + ByteSizes.format(bytes) + ")"))
        + (job.job() == JobKind.TUNE && job.readBytes() > 0
            ? "\n    Why: " + InspectionText.printable(job.reason()) + "\n"
            : "\n");
  }
}
