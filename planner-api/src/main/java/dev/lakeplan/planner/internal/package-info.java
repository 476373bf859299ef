/** How the planners of all table formats read a filter. Not for users: it may change. */
@NullMarked
package dev.lakeplan.planner.internal;

import org.jspecify.annotations.NullMarked;
