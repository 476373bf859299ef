package dev.lakeplan.upkeep;

/**
 * A job that would help a table.
 *
 * @param job the kind of job
 * @param reason what is amiss, as a sentence for people
 * @param due whether a round of upkeep would run it. If not, the policy has it off, or it gains too
 *     little for its cost.
 * @param gain about how many files, manifests or snapshots it would remove, or files it would index
 * @param costBytes how much it would read
 */
public record Need(JobKind job, String reason, boolean due, long gain, long costBytes) {}
