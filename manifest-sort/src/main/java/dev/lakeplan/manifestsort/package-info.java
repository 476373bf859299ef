/**
 * Merges a table's manifests, and rewrites them into a chosen order. Start at {@link
 * dev.lakeplan.manifestsort.ManifestCompactor}.
 */
@NullMarked
package dev.lakeplan.manifestsort;

import org.jspecify.annotations.NullMarked;
