package dev.lakeplan.benchmarks;

/** One round: how long a plan took, and what it held. */
record Timed(long nanos, Answer answer) {}
