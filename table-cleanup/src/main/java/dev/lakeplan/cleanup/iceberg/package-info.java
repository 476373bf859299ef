/** Expiry and clean-up of Iceberg tables. */
@NullMarked
package dev.lakeplan.cleanup.iceberg;

import org.jspecify.annotations.NullMarked;
