package dev.lakeplan.distribution.rest.internal;

import dev.lakeplan.cleanup.CleanRequest;
import org.jspecify.annotations.Nullable;

/** What the route and the command for a clean-up both take. */
public record CleanArguments(
    @Nullable String olderThan, boolean allowRecent, boolean force, boolean dryRun) {
  /** The same, as the library takes it. A dry run may have any age, since it deletes nothing. */
  public CleanRequest toRequest() {
    CleanRequest request = CleanRequest.defaults();
    request =
        olderThan == null
            ? request
            : request.withOlderThan(ExpireArguments.age(olderThan), allowRecent || dryRun);
    request = force ? request.withForce() : request;
    return dryRun ? request.withDryRun() : request;
  }
}
