/** What the formats' clean-ups share. */
@NullMarked
package dev.lakeplan.cleanup.internal;

import org.jspecify.annotations.NullMarked;
