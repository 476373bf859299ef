package dev.lakeplan.distribution.rest;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.manifestsort.Inspection;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.manifestsort.iceberg.IcebergManifests;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import dev.lakeplan.upkeep.TableHealth;
import dev.lakeplan.upkeep.Upkeep;
import dev.lakeplan.upkeep.UpkeepStatus;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.ValueIndexer;
import java.util.List;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that the route and the command show of a table.
 *
 * @param health what the table needs, if that was asked
 * @param upkeep its last jobs, if they were asked for and could be read
 */
public record TableInspection(
    @JsonUnwrapped Inspection manifests,
    List<ShardedFiles.CoreSetState> coreSets,
    List<IndexReport.Column> valueIndex,
    @Nullable TableHealth health,
    @Nullable UpkeepStatus upkeep) {
  private static final Logger LOG = LoggerFactory.getLogger(TableInspection.class);
  private static final int SHOWN_JOBS = 10;

  /** An inspection without the table's health and upkeep. */
  public TableInspection(
      Inspection manifests,
      List<ShardedFiles.CoreSetState> coreSets,
      List<IndexReport.Column> valueIndex) {
    this(manifests, coreSets, valueIndex, null, null);
  }

  /** An inspection of a table that has no value index. */
  public TableInspection(Inspection manifests, List<ShardedFiles.CoreSetState> coreSets) {
    this(manifests, coreSets, List.of());
  }

  /** The same, with the table's health and upkeep. */
  public TableInspection withUpkeep(Upkeep source, FormatTable table, Progress progress) {
    UpkeepStatus status = null;
    try {
      status = source.status(table, SHOWN_JOBS);
    } catch (RuntimeException e) {
      LOG.debug("The history of {} cannot be read", manifests.table(), e);
    }
    return new TableInspection(
        manifests, coreSets, valueIndex, source.health(table, manifests, progress), status);
  }

  /** Makes inspections. */
  public record Maker(ManifestCompactor compactor, ShardedFiles shards, ScanPlanner planner) {
    /** Reads a table's manifests. */
    public TableInspection of(Table table, Progress progress) {
      return new TableInspection(
          compactor.inspect(IcebergManifests.of(table), progress),
          shards.coreSets(table, planner),
          ValueIndexer.inspect(table));
    }
  }
}
