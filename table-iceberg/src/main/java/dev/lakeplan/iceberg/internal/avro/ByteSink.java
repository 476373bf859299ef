package dev.lakeplan.iceberg.internal.avro;

import java.util.Arrays;

/** A growing buffer. Its numbers are Avro's, so {@link AvroCursor} reads them back. */
public final class ByteSink {
  private static final int MAX_NUMBER_BYTES = 10;

  private byte[] bytes;
  private int size;

  public ByteSink() {
    this(4096);
  }

  /** Starts with room for so many bytes. */
  public ByteSink(int capacity) {
    bytes = new byte[capacity];
  }

  /** The array written to. It is replaced when it grows. */
  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  public void writeLong(long value) {
    reserve(MAX_NUMBER_BYTES);
    // Avro's own encoder is unrolled, and the JIT took long to compile it into each caller.
    long rest = (value << 1) ^ (value >> 63);
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  /** Writes four bytes, least significant first. */
  public void writeFixedInt(int value) {
    int at = extend(Integer.BYTES);
    LittleEndian.putInt(bytes, at, value);
  }

  /** Writes bytes as they are. */
  public void write(byte[] source, int from, int length) {
    int at = extend(length);
    System.arraycopy(source, from, bytes, at, length);
  }

  /** Writes bytes after their length. */
  public void writeCounted(byte[] source, int from, int length) {
    writeLong(length);
    write(source, from, length);
  }

  /** Writes a whole array after its length. */
  public void writeCounted(byte[] source) {
    writeCounted(source, 0, source.length);
  }

  /** A copy of what was written. */
  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  /** Adds bytes for the caller to fill, and returns where they start. Eight more may be touched. */
  public int extend(int length) {
    reserve(length + Long.BYTES);
    size += length;
    return size - length;
  }

  private void reserve(int length) {
    if (length > bytes.length - size) {
      bytes =
          Arrays.copyOf(
              bytes, Math.max(Math.addExact(size, length), bytes.length + bytes.length / 2));
    }
  }
}
