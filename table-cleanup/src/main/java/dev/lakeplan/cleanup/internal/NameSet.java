package dev.lakeplan.cleanup.internal;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;

/**
 * Millions of names, as 64-bit hashes. It may claim to hold a name that it does not, so it is only
 * asked what to spare. It is thread-safe.
 */
public final class NameSet {
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  /** Open addressing, where zero marks a free slot. */
  private long[] slots = new long[1 << 8];

  private int size;

  /** Returns whether the name is new. */
  public boolean add(String name) {
    return add(hashOf(name));
  }

  private synchronized boolean add(long hash) {
    int slot = slotOf(hash);
    if (slots[slot] == hash) {
      return false;
    }
    slots[slot] = hash;
    if (++size > slots.length / 4 * 3) {
      long[] old = slots;
      slots = new long[old.length * 2];
      Arrays.stream(old).filter(each -> each != 0).forEach(each -> slots[slotOf(each)] = each);
    }
    return true;
  }

  public boolean contains(String name) {
    long hash = hashOf(name);
    synchronized (this) {
      return slots[slotOf(hash)] == hash;
    }
  }

  private int slotOf(long hash) {
    int slot = (int) (hash >>> 32) & (slots.length - 1);
    while (slots[slot] != 0 && slots[slot] != hash) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private static long hashOf(String name) {
    return HASHER.hashCharsToLong(name) | 1;
  }
}
