/** What a table format implements, so that its tables can be followed. */
@NullMarked
package dev.lakeplan.lookahead.spi;

import org.jspecify.annotations.NullMarked;
