/** Loads files into an Iceberg table. Start at {@link dev.lakeplan.ingest.Ingestor}. */
@NullMarked
package dev.lakeplan.ingest;

import org.jspecify.annotations.NullMarked;
