package dev.lakeplan.planner.core.internal.json;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes JSON from bytes and primitives. A plan is mostly fixed text and paths that are UTF-8
 * already, which a general generator would check and convert a character at a time.
 *
 * <p>A failure of the stream is thrown as {@link UncheckedIOException}.
 */
public final class JsonOutput {
  private static final int STREAM_BUFFER_BYTES = 64 * 1024;
  private static final int MAX_NUMBER_BYTES = 20;
  private static final byte[] HEX = ascii("0123456789ABCDEF");

  private final @Nullable OutputStream stream;
  private byte[] buffer;
  private int size;

  private JsonOutput(@Nullable OutputStream stream, int capacity) {
    this.stream = stream;
    this.buffer = new byte[capacity];
  }

  /** The bytes that a writer writes. */
  public static byte[] toBytes(Consumer<JsonOutput> writer) {
    JsonOutput out = new JsonOutput(null, 64);
    writer.accept(out);
    return Arrays.copyOf(out.buffer, out.size);
  }

  /** Sends what a writer writes to a stream, which it neither flushes nor closes. */
  public static void toStream(OutputStream stream, Consumer<JsonOutput> writer) throws IOException {
    JsonOutput out = new JsonOutput(stream, STREAM_BUFFER_BYTES);
    try {
      writer.accept(out);
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    stream.write(out.buffer, 0, out.size);
  }

  /** Fixed text as bytes, to be kept in a constant. */
  public static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }

  public JsonOutput raw(char symbol) {
    reserve(1);
    buffer[size++] = (byte) symbol;
    return this;
  }

  public JsonOutput raw(String text) {
    return raw(ascii(text));
  }

  public JsonOutput raw(byte[] bytes) {
    return raw(bytes, 0, bytes.length);
  }

  public JsonOutput raw(byte[] bytes, int from, int to) {
    reserve(to - from);
    System.arraycopy(bytes, from, buffer, size, to - from);
    size += to - from;
    return this;
  }

  /** Writes a comma, unless this is the first item. */
  public JsonOutput separator(int item) {
    return item == 0 ? this : raw(',');
  }

  /** Writes a comma and a key, for any member of an object but its first. */
  public JsonOutput key(String name) {
    return raw(",\"").raw(name).raw("\":");
  }

  public JsonOutput number(long value) {
    if (value < 0) {
      return raw(Long.toString(value));
    }
    reserve(MAX_NUMBER_BYTES);
    int digits = 1;
    for (long limit = 10; digits < 19 && value >= limit; limit *= 10) {
      digits++;
    }
    long rest = value;
    for (int at = size + digits - 1; at >= size; at--) {
      buffer[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    size += digits;
    return this;
  }

  public JsonOutput string(CharSequence text) {
    byte[] bytes = text.toString().getBytes(UTF_8);
    return raw('"').escaped(bytes, 0, bytes.length).raw('"');
  }

  /** Writes UTF-8 as part of a string. */
  public JsonOutput escaped(byte[] bytes, int from, int to) {
    int start = from;
    for (int i = from; i < to; i++) {
      int c = bytes[i] & 0xFF;
      if (c == '"' || c == '\\') {
        raw(bytes, start, i).raw('\\').raw((char) c);
        start = i + 1;
      } else if (c < ' ') {
        raw(bytes, start, i).raw("\\u00").raw((char) HEX[c >> 4]).raw((char) HEX[c & 15]);
        start = i + 1;
      }
    }
    return raw(bytes, start, to);
  }

  /** Writes bytes as a string of hexadecimal digits. */
  public JsonOutput hex(byte[] bytes, int from, int to) {
    reserve(2 * (to - from) + 2);
    buffer[size++] = '"';
    for (int i = from; i < to; i++) {
      buffer[size++] = HEX[(bytes[i] >> 4) & 15];
      buffer[size++] = HEX[bytes[i] & 15];
    }
    buffer[size++] = '"';
    return this;
  }

  private void reserve(int length) {
    if (length > buffer.length - size) {
      makeRoom(length);
    }
  }

  private void makeRoom(int length) {
    if (stream != null) {
      try {
        stream.write(buffer, 0, size);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      size = 0;
    }
    if (length > buffer.length - size) {
      buffer = Arrays.copyOf(buffer, Math.max(size + length, buffer.length * 2));
    }
  }
}
