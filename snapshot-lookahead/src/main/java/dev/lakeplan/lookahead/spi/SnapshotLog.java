package dev.lakeplan.lookahead.spi;

import java.util.Collection;
import java.util.Set;

/**
 * Snapshots with consecutive ids. It is safe for concurrent use, and fails with {@link
 * FollowException}: no failure is ever reported as an absent snapshot.
 *
 * @param <S> a fetched snapshot
 */
public interface SnapshotLog<S> {
  /** Those of the ids that exist, found with one batch of requests. */
  Set<Long> existsBatch(Collection<Long> ids);

  /** Reads a snapshot that exists. */
  S fetch(long id);
}
