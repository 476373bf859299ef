/** Finds what a table needs, and does it. */
@NullMarked
package dev.lakeplan.upkeep;

import org.jspecify.annotations.NullMarked;
