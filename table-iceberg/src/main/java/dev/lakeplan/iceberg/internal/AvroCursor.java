package dev.lakeplan.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.apache.avro.Schema;

/** A position in Avro's binary encoding. */
public final class AvroCursor {
  private byte[] bytes = new byte[0];
  private int position;
  private int limit;

  /** Starts reading {@code source} at {@code from}, up to {@code to}. */
  public AvroCursor reset(byte[] source, int from, int to) {
    this.bytes = source;
    this.position = from;
    this.limit = to;
    return this;
  }

  /** The array being read. */
  public byte[] bytes() {
    return bytes;
  }

  /** The index of the next byte. */
  public int position() {
    return position;
  }

  /** The number of bytes left. It is negative after a number ran past the end. */
  public int remaining() {
    return limit - position;
  }

  /** Reads an int or a long. */
  public long readLong() {
    byte[] source = bytes;
    int at = position;
    long raw = source[at++];
    if (raw < 0) {
      raw &= 0x7F;
      int shift = 7;
      long next;
      do {
        next = source[at++];
        raw |= (next & 0x7F) << shift;
        shift += 7;
      } while (next < 0 && shift < 70);
      if (next < 0) {
        throw new CorruptFileException("a number is longer than 64 bits");
      }
    }
    position = at;
    return (raw >>> 1) ^ -(raw & 1);
  }

  /** Reads the length of a string or of bytes, and checks that they follow. */
  public int readLength() {
    return checked(readLong());
  }

  /** Moves past bytes, and returns the index of the first. */
  public int skip(int count) {
    int start = position;
    position += checked(count);
    return start;
  }

  /** Copies the next bytes. */
  public byte[] take(int count) {
    int start = skip(count);
    return Arrays.copyOfRange(bytes, start, start + count);
  }

  String readString() {
    int length = readLength();
    return new String(bytes, skip(length), length, UTF_8);
  }

  /** Reads the number of items in the next block of an array or map; 0 at its end. */
  int readBlockCount() {
    long count = readLong();
    if (count < 0) {
      readLong();
      return checked(-count);
    }
    return checked(count);
  }

  private int checked(long length) {
    if (length < 0 || length > limit - position) {
      throw new CorruptFileException(
          "it ends in the middle of a value, so it is truncated or corrupt");
    }
    return (int) length;
  }

  void skipValue(Schema type) {
    switch (type.getType()) {
      case NULL -> {}
      case BOOLEAN -> skip(1);
      case INT, LONG, ENUM -> readLong();
      case FLOAT -> skip(Float.BYTES);
      case DOUBLE -> skip(Double.BYTES);
      case STRING, BYTES -> skip(readLength());
      case FIXED -> skip(type.getFixedSize());
      case UNION -> skipValue(type.getTypes().get((int) readLong()));
      case RECORD -> {
        for (Schema.Field field : type.getFields()) {
          skipValue(field.schema());
        }
      }
      case ARRAY, MAP -> skipItems(type);
    }
  }

  private void skipItems(Schema type) {
    boolean keyed = type.getType() == Schema.Type.MAP;
    for (int count = readBlockCount(); count > 0; count = readBlockCount()) {
      for (int i = 0; i < count; i++) {
        if (keyed) {
          skip(readLength());
        }
        skipValue(keyed ? type.getValueType() : type.getElementType());
      }
    }
  }
}
