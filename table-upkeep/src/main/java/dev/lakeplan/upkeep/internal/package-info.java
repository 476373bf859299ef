/**
 * The policy of upkeep, its lease and its history, and the service that runs it as commits arrive.
 */
@NullMarked
package dev.lakeplan.upkeep.internal;

import org.jspecify.annotations.NullMarked;
