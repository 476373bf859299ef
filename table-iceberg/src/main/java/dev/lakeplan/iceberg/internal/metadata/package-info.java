/** Reads table metadata files, in little memory even if they hold very many snapshots. */
@NullMarked
package dev.lakeplan.iceberg.internal.metadata;

import org.jspecify.annotations.NullMarked;
