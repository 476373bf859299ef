package dev.lakeplan.cleanup;

import java.time.Duration;

/**
 * A table's snapshots, as an expiry sees them.
 *
 * @param total how many there are
 * @param expirable how many the expiry would remove
 * @param retention the age from which it removes them
 */
public record SnapshotCount(long total, long expirable, Duration retention) {}
