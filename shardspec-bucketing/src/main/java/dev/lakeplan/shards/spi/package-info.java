/**
 * What a way of sharding implements. A spec passes through three types, and each only converts to
 * the next. Values are text, in one form for each column type; null is a value.
 */
@NullMarked
package dev.lakeplan.shards.spi;

import org.jspecify.annotations.NullMarked;
