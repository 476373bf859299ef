/** What a plugin implements: an order for manifest entries, or a table format's manifests. */
@NullMarked
package dev.lakeplan.manifestsort.spi;

import org.jspecify.annotations.NullMarked;
