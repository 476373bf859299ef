/** Iceberg's manifests, for the rewriter. */
@NullMarked
package dev.lakeplan.manifestsort.iceberg;

import org.jspecify.annotations.NullMarked;
