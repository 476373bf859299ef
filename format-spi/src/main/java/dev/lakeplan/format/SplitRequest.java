package dev.lakeplan.format;

import java.util.Optional;

import dev.lakeplan.planner.Filter;

/**
 * What to plan.
 *
 * @param snapshot a snapshot id, tag or branch; empty for the newest snapshot
 * @param explain whether to report what each stage removed, which reads every manifest
 */
public record SplitRequest(
    Filter filter, Optional<String> snapshot, boolean caseSensitive, boolean explain) {}
