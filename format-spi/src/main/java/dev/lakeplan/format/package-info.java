/** What a plugin implements, so that the table commands work on another format than Iceberg. */
@NullMarked
package dev.lakeplan.format;

import org.jspecify.annotations.NullMarked;
