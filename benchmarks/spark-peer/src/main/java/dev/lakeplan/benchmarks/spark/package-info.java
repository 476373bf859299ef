/** Spark as a peer, on a class path of its own. */
@NullMarked
package dev.lakeplan.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
