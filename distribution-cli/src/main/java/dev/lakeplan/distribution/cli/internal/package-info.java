/** What libraries find in the program by themselves. */
@NullMarked
package dev.lakeplan.distribution.cli.internal;

import org.jspecify.annotations.NullMarked;
