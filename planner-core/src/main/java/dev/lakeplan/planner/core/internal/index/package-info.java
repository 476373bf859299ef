/**
 * The manifest index. {@link dev.lakeplan.planner.core.internal.index.ManifestIndex} explains it.
 */
@NullMarked
package dev.lakeplan.planner.core.internal.index;

import org.jspecify.annotations.NullMarked;
