/**
 * Reads Iceberg's Avro files without making an object per record. It is shared between Lakeplan's
 * modules and is no API: anything here may change in any release.
 */
@NullMarked
package dev.lakeplan.iceberg.internal;

import org.jspecify.annotations.NullMarked;
