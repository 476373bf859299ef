package dev.lakeplan.upkeep;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One round of upkeep on one table. It is immutable.
 *
 * @param table the table's name
 * @param skipped why nothing was looked at or done, such as that the table is paused
 * @param jobs the jobs that ran or failed, or in a dry run would run
 */
public record UpkeepReport(String table, @Nullable String skipped, List<JobRecord> jobs) {}
