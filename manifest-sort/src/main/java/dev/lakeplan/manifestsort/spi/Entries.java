package dev.lakeplan.manifestsort.spi;

import dev.lakeplan.batch.SortKeys;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/** The live entries of a manifest, in their order. */
public interface Entries {
  /** Their number. */
  int size();

  /** A field's value for each entry, as one of {@link SortKeys}. */
  IntFunction<byte[]> keys(KeyField field);

  /** The size of an entry's file. */
  long fileBytes(int entry);

  /**
   * An entry with all that it inherits, as {@link Rewrite#write} takes it. Valid until the next
   * call.
   */
  ByteBuffer encode(int entry);
}
