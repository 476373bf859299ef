package dev.lakeplan.upkeep;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableState;
import dev.lakeplan.manifestsort.Inspection;
import dev.lakeplan.upkeep.internal.History;
import dev.lakeplan.upkeep.internal.Queries;
import dev.lakeplan.upkeep.internal.Round;
import dev.lakeplan.upkeep.internal.Survey;
import dev.lakeplan.upkeep.internal.Toolkit;
import java.time.Clock;
import java.util.EnumSet;

/**
 * Finds what a table needs, and does it.
 *
 * <pre>{@code
 * Upkeep upkeep = new Upkeep(UpkeepPolicy.defaults().with("expire", "true"), Workspace.defaults());
 * UpkeepReport report = upkeep.run(table, Progress.NONE);
 * }</pre>
 *
 * <p>It is thread-safe, and may run beside the table's writers and beside upkeep in other
 * processes.
 */
public final class Upkeep {
  private final Toolkit toolkit;

  /**
   * Creates an upkeep whose jobs run on threads of this process.
   *
   * @param policy the options for tables whose properties do not set them
   * @param workspace what each job may use
   */
  public Upkeep(UpkeepPolicy policy, Workspace workspace) {
    this(Toolkit.local(policy, workspace, Clock.systemUTC()));
  }

  /**
   * This is public only for Lakeplan's own modules, and may change.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // Javadoc knows the tag, and Error Prone does not.
  public Upkeep(Toolkit toolkit) {
    this.toolkit = toolkit;
  }

  /**
   * Reads a table's manifests, and says what it needs. It changes nothing.
   *
   * @param table the table
   * @param progress is told of each stage's progress, from several threads
   * @return its counts and needs
   */
  public TableHealth health(FormatTable table, Progress progress) {
    return health(table, toolkit.manifests().inspect(table.manifests(), progress), progress);
  }

  /**
   * Does the same, for a caller that has inspected the manifests already.
   *
   * @param table the table
   * @param inspection how its files lie
   * @param progress is told of each stage's progress, from several threads
   * @return its counts and needs
   */
  public TableHealth health(FormatTable table, Inspection inspection, Progress progress) {
    return new Survey(toolkit, table, inspection, progress).health();
  }

  /**
   * Reads an Iceberg table's query log, and says what would make its scans cheaper. It reads a
   * sample of the manifests, and the first rows of a few data files. It changes nothing.
   *
   * @param table the table
   * @return the shapes of its filters, and the advice
   * @throws UnsupportedOperationException for a table of another format
   */
  public QueryReport queries(FormatTable table) {
    return new Queries(toolkit, table).report();
  }

  /**
   * Runs the jobs that are due, one after another. A job that fails is reported, and the others
   * still run.
   *
   * @param table the table
   * @param progress is told of each stage's progress, from several threads
   * @return the jobs, which are none for a tidy table
   * @throws InvalidOptionsException if one of the table's properties for upkeep is wrong
   */
  public UpkeepReport run(FormatTable table, Progress progress) {
    Round round = new Round(toolkit, table, progress);
    round.assess(EnumSet.allOf(JobKind.class), true);
    return round.run();
  }

  /**
   * Finds the jobs that are due, and changes nothing. A real round may run more, since a compaction
   * gives the index new files, for example.
   *
   * @param table the table
   * @param progress is told of each stage's progress, from several threads
   * @return the jobs, which are none for a tidy table
   * @throws InvalidOptionsException if one of the table's properties for upkeep is wrong
   */
  public UpkeepReport dryRun(FormatTable table, Progress progress) {
    Round round = new Round(toolkit, table, progress);
    round.assess(EnumSet.allOf(JobKind.class), true);
    return round.planned();
  }

  /**
   * Reads what upkeep has done to a table, in any process.
   *
   * @param table the table
   * @param limit the most jobs to return. A table keeps its last hundred.
   * @return whether it is paused, and its jobs
   */
  public UpkeepStatus status(FormatTable table, int limit) {
    TableState state = table.state();
    return new UpkeepStatus(
        "true"
            .equalsIgnoreCase(
                state
                    .properties()
                    .getOrDefault(UpkeepPolicy.PAUSED, String.valueOf(toolkit.policy().paused()))
                    .strip()),
        new History(state).latest(limit));
  }
}
