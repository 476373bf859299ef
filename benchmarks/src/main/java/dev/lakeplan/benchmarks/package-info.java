/** Measures Lakeplan beside its peers, in one run. docs/performance.md gives the method. */
@NullMarked
package dev.lakeplan.benchmarks;

import org.jspecify.annotations.NullMarked;
