package dev.lakeplan.upkeep.internal;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.cleanup.SnapshotCount;
import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableState;
import dev.lakeplan.manifestsort.Inspection;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.Need;
import dev.lakeplan.upkeep.TableHealth;
import dev.lakeplan.upkeep.UpkeepPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes a {@link TableHealth}. A part that cannot be judged becomes a warning. */
public final class Survey {
  private static final ExpireRequest ALL_HISTORY =
      ExpireRequest.defaults().withOlderThan(Duration.ZERO).withRetainLast(1);

  private final Toolkit toolkit;
  private final FormatTable table;
  private final Inspection inspection;
  private final Progress progress;
  private final Set<String> warnings = new LinkedHashSet<>();

  public Survey(Toolkit toolkit, FormatTable table, Inspection inspection, Progress progress) {
    this.toolkit = toolkit;
    this.table = table;
    this.inspection = inspection;
    this.progress = progress;
  }

  public TableHealth health() {
    List<Need> needs = attempt(this::needs).orElse(List.of());
    SnapshotCount snapshots =
        attempt(() -> table.cleanup().snapshots(Jobs.EXPIRY))
            .orElse(new SnapshotCount(0, 0, Duration.ZERO));
    return new TableHealth(
        inspection.table(),
        inspection.dataFiles().count(),
        inspection.dataFiles().bytes(),
        isLaidOut(needs) ? 0 : inspection.dataFiles().small(),
        inspection.deleteFiles(),
        inspection.manifests().manifests(),
        snapshots.total(),
        snapshots.total() > 1 ? reclaimable(ALL_HISTORY) : 0,
        snapshots.expirable() > 0 ? reclaimable(Jobs.EXPIRY) : 0,
        needs,
        attempt(new Queries(toolkit, table)::advice).orElse(List.of()),
        List.copyOf(warnings),
        null);
  }

  /** The files that tuning has made are small on purpose. */
  private boolean isLaidOut(List<Need> needs) {
    return needs.stream().noneMatch(need -> need.job() == JobKind.COMPACT)
        && attempt(() -> new Queries(toolkit, table).tunedFileBytes().isPresent()).orElse(false);
  }

  private List<Need> needs() {
    TableState state = table.state();
    UpkeepPolicy policy =
        attempt(() -> toolkit.policy().forTable(state.properties())).orElse(toolkit.policy());
    Needs needs = new Needs(toolkit, table, state, policy, progress);
    return Stream.of(JobKind.values())
        .flatMap(kind -> attempt(() -> needs.find(kind, true)).flatMap(task -> task).stream())
        .map(task -> explained(task.need()))
        .toList();
  }

  private Need explained(Need need) {
    List<String> causes = new ArrayList<>();
    if (inspection.dataFiles().small() > 0) {
      causes.add(Words.count(inspection.dataFiles().small(), "small file"));
    }
    if (inspection.deleteFiles() > 0) {
      causes.add(Words.count(inspection.deleteFiles(), "delete file"));
    }
    return need.job() != JobKind.COMPACT || causes.isEmpty()
        ? need
        : new Need(
            need.job(),
            "Queries pay for %s. %s".formatted(String.join(" and ", causes), need.reason()),
            need.due(),
            need.gain(),
            need.costBytes());
  }

  private long reclaimable(ExpireRequest request) {
    return attempt(() -> table.cleanup().reclaimableBytes(request, toolkit.workspace(), progress))
        .orElse(0L);
  }

  private <T> Optional<T> attempt(Supplier<T> part) {
    try {
      return Optional.of(part.get());
    } catch (CancellationException e) {
      throw e;
    } catch (UnsafeDeletionException e) {
      warnings.add("An expiry would be refused: " + e.reason());
    } catch (RuntimeException e) {
      warnings.add(toolkit.describer().apply(e));
    }
    return Optional.empty();
  }
}
