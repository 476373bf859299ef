package dev.lakeplan.manifestsort.spi;

import dev.lakeplan.batch.SortKeys;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/** The entries of a manifest that a rewrite must see, in their order. */
public interface Entries {
  /** Their number. */
  int size();

  /** Whether an entry's file is in the table. Only a format whose entries remove others says no. */
  default boolean isLive(int entry) {
    return true;
  }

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
