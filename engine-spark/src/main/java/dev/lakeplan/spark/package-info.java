/** Lakeplan's catalog and SQL procedures for Spark. Start at {@code LakeplanSparkCatalog}. */
@NullMarked
package dev.lakeplan.spark;

import org.jspecify.annotations.NullMarked;
