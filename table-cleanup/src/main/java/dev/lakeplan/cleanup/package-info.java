/** Expires snapshots and deletes unused files, in a table of any format. */
@NullMarked
package dev.lakeplan.cleanup;

import org.jspecify.annotations.NullMarked;
