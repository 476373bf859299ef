package dev.lakeplan.upkeep.internal;

import dev.lakeplan.upkeep.Need;
import java.util.function.Supplier;

/** A need, and the work that meets it. */
record Task(Need need, Supplier<Outcome> work) {}
