/** Turns a table's query log into advice. {@code Advisor} explains how. */
@NullMarked
package dev.lakeplan.upkeep.internal.advice;

import org.jspecify.annotations.NullMarked;
