/** The program: its entry point. */
@NullMarked
package dev.lakeplan.distribution;

import org.jspecify.annotations.NullMarked;
