/** The storage SPI. A backend implements {@link dev.lakeplan.fileio.FileIOProvider}. */
@NullMarked
package dev.lakeplan.fileio;

import org.jspecify.annotations.NullMarked;
