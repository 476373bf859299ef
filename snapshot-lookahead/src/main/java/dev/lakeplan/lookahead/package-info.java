/** Follows a table as it changes. Start at {@link dev.lakeplan.lookahead.SnapshotStream}. */
@NullMarked
package dev.lakeplan.lookahead;

import org.jspecify.annotations.NullMarked;
