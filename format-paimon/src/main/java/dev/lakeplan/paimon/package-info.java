/** Paimon's side of the ports. Paimon reads and writes the files, through our storage. */
@NullMarked
package dev.lakeplan.paimon;

import org.jspecify.annotations.NullMarked;
