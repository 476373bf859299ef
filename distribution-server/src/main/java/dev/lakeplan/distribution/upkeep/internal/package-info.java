/** Sets up upkeep from the settings, for the server and for the commands. */
@NullMarked
package dev.lakeplan.distribution.upkeep.internal;

import org.jspecify.annotations.NullMarked;
