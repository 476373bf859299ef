/** The local file system as a storage backend. */
@NullMarked
package dev.lakeplan.fileio.local;

import org.jspecify.annotations.NullMarked;
