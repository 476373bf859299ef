/** The planner's parts. Nothing here or below is API: it may change in any release. */
@NullMarked
package dev.lakeplan.planner.core.internal;

import org.jspecify.annotations.NullMarked;
