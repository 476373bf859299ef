package dev.lakeplan.batch;

import java.nio.ByteBuffer;

/** A cursor over records in order. Its buffers are on the heap, and valid until it moves. */
public interface SortedRecords {
  /** Moves to the next record, at first to the first. Returns false at the end. */
  boolean next();

  /** The record's key. */
  ByteBuffer key();

  /** The record's value. */
  ByteBuffer value();
}
