package dev.lakeplan.distribution.config;

import java.time.Duration;
import java.util.List;

/**
 * How a server runs among others.
 *
 * @param upstreamTimeout how long the upstream catalog may take over one request
 * @param drainDelay how long a server that is told to stop goes on, no longer ready
 * @param keepIndexed the dotted names of tables to index after each commit; {@code db.*} stands for
 *     all in a namespace
 * @param keepIndexedInterval how often those tables are looked at
 * @param queryLog whether scans are counted
 * @param slowPlan the time from which a plan is logged
 */
public record Operations(
    Duration upstreamTimeout,
    Duration drainDelay,
    boolean jsonLogs,
    List<String> keepIndexed,
    Duration keepIndexedInterval,
    boolean queryLog,
    Duration slowPlan) {

  /** Operations with the defaults for the query log. */
  public Operations(
      Duration upstreamTimeout,
      Duration drainDelay,
      boolean jsonLogs,
      List<String> keepIndexed,
      Duration keepIndexedInterval) {
    this(
        upstreamTimeout,
        drainDelay,
        jsonLogs,
        keepIndexed,
        keepIndexedInterval,
        true,
        new RawSettings(List.of()).value(Key.SLOW_PLAN, Duration.class));
  }

  static Operations parse(RawSettings raw) {
    return new Operations(
        raw.value(Key.UPSTREAM_TIMEOUT, Duration.class),
        raw.value(Key.DRAIN_DELAY, Duration.class),
        raw.value(Key.LOG_FORMAT, Boolean.class),
        raw.list(Key.KEEP_INDEXED, String.class),
        raw.value(Key.KEEP_INDEXED_INTERVAL, Duration.class),
        raw.value(Key.QUERY_LOG, Boolean.class),
        raw.value(Key.SLOW_PLAN, Duration.class));
  }
}
