/** What batch jobs share: workers, progress, and a sorter that spills to disk. */
@NullMarked
package dev.lakeplan.batch;

import org.jspecify.annotations.NullMarked;
