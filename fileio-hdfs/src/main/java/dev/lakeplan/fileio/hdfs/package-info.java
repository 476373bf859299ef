/** The storage plugin for HDFS, on the shaded Hadoop client. */
@NullMarked
package dev.lakeplan.fileio.hdfs;

import org.jspecify.annotations.NullMarked;
