package dev.lakeplan.planner.core.internal.scan;

/**
 * The entries of a manifest from {@code start} up to, and without, {@code end}, by raw position.
 */
public record EntryRange(String manifest, int start, int end) {}
