package dev.lakeplan.upkeep.internal;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables of one pattern. After a failure the last answer stands, and a listing that is slow is
 * repeated less often. One thread uses it.
 */
final class Listing {
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepService.class);
  private static final int REST = 50;

  private final Supplier<List<UpkeepService.Listed>> source;
  private final Toolkit toolkit;
  private List<UpkeepService.Listed> tables = List.of();
  private Instant next = Instant.MIN;
  private volatile boolean fails;

  Listing(Supplier<List<UpkeepService.Listed>> source, Toolkit toolkit) {
    this.source = source;
    this.toolkit = toolkit;
  }

  List<UpkeepService.Listed> tables() {
    Instant start = Instant.now();
    if (start.isBefore(next)) {
      return tables;
    }
    try {
      tables = source.get();
      fails = false;
    } catch (RuntimeException | OutOfMemoryError e) {
      if (!fails && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Cannot list tables for upkeep: {}", toolkit.describer().apply(e));
      }
      fails = true;
    }
    Duration rest = Duration.between(start, Instant.now()).multipliedBy(REST);
    next = start.plus(Collections.min(List.of(rest, Duration.ofSeconds(30))));
    return tables;
  }

  boolean fails() {
    return fails;
  }
}
