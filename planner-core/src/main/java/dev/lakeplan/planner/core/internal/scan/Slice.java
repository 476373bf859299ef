package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.index.Manifest;

/**
 * The entries that a page takes from one manifest.
 *
 * @param entries their positions, in rising order
 */
@SuppressWarnings("ArrayRecordComponent") // No object per entry; never compared or changed.
public record Slice(Manifest manifest, int[] entries) {}
