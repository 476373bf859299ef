/** JSON: written straight into bytes, and read with errors that name the key. */
@NullMarked
package dev.lakeplan.planner.core.internal.json;

import org.jspecify.annotations.NullMarked;
