package dev.lakeplan.upkeep;

import java.util.List;

/**
 * What upkeep has done to a table. It is immutable.
 *
 * @param paused whether the table's property stops upkeep
 * @param jobs its latest jobs, newest first
 */
public record UpkeepStatus(boolean paused, List<JobRecord> jobs) {}
