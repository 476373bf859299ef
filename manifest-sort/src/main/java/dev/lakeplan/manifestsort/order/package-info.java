/** The built-in orders. They are public only for {@link java.util.ServiceLoader}. */
@NullMarked
package dev.lakeplan.manifestsort.order;

import org.jspecify.annotations.NullMarked;
