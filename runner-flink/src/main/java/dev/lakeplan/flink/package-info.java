/**
 * Runs a batch job as a Flink job: a committing writer for each sub-task, then one global stage.
 */
@NullMarked
package dev.lakeplan.flink;

import org.jspecify.annotations.NullMarked;
