package dev.lakeplan.planner;

/**
 * A batch that has not been read yet.
 *
 * @param token the base64url of a JSON array of manifest entry ranges
 */
public record PlanTask(String token) {}
