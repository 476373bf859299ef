package dev.lakeplan.distribution.rest.internal;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.internal.Durations;
import dev.lakeplan.cleanup.ExpireRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the route and the command for an expiry both take. */
public record ExpireArguments(
    @Nullable String olderThan, @Nullable Integer retainLast, boolean dryRun) {
  /** The same, as the library takes it. */
  public ExpireRequest toRequest() {
    ExpireRequest request = ExpireRequest.defaults();
    request = olderThan == null ? request : request.withOlderThan(age(olderThan));
    request = retainLast == null ? request : request.withRetainLast(retainLast);
    return dryRun ? request.withDryRun() : request;
  }

  static Duration age(String text) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidOptionsException("older-than: " + e.getMessage());
    }
  }
}
