/** Lakeplan's catalog and SQL procedures for Flink. Its types are public only for Flink to call. */
@NullMarked
package dev.lakeplan.flink.internal;

import org.jspecify.annotations.NullMarked;
