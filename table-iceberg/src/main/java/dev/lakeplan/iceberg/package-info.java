/** Opens Iceberg tables. Start at {@link dev.lakeplan.iceberg.Warehouse}. */
@NullMarked
package dev.lakeplan.iceberg;

import org.jspecify.annotations.NullMarked;
