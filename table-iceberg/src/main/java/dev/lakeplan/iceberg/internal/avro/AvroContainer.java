package dev.lakeplan.iceberg.internal.avro;

import static org.apache.avro.file.DataFileConstants.MAGIC;
import static org.apache.avro.file.DataFileConstants.SYNC_SIZE;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.avro.AvroRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Walks the blocks of an Avro file. Avro's own reader takes a truncated file for a shorter one;
 * this one throws.
 */
public final class AvroContainer {
  /** Of a file that is streamed. It holds the header, and later a few blocks at a time. */
  private static final int WINDOW_BYTES = 2 << 20;

  /** Two numbers. */
  private static final int BLOCK_HEAD_BYTES = 20;

  private final @Nullable InputStream rest;
  private final AvroCursor in;
  private final AvroCursor records = new AvroCursor();
  private final BlockDecompressor decompressor;
  private final byte[] sync;
  private String schema = "";
  private String codec = "null";
  private boolean byIcebergJava;
  private int recordCount;

  public AvroContainer(byte[] file, BlockDecompressor decompressor) {
    this(file, null, decompressor);
  }

  /** Walks a file without holding all of it. The caller closes the stream. */
  public AvroContainer(InputStream file, BlockDecompressor decompressor) throws IOException {
    this(file.readNBytes(WINDOW_BYTES), file, decompressor);
  }

  private AvroContainer(byte[] file, @Nullable InputStream rest, BlockDecompressor decompressor) {
    if (file.length < MAGIC.length
        || !Arrays.equals(file, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
      throw new CorruptFileException(file.length == 0 ? "it is empty" : "it is not an Avro file");
    }
    this.rest = rest;
    this.decompressor = decompressor;
    this.in = new AvroCursor().reset(file, MAGIC.length, file.length);
    for (int left = in.readBlockCount(); left > 0; left = in.itemsAfter(left)) {
      switch (in.readString()) {
        case "avro.schema" -> schema = in.readString();
        case "avro.codec" -> codec = in.readString();
        case "iceberg.schema" -> {
          byIcebergJava = true;
          in.skip(in.readLength());
        }
        default -> in.skip(in.readLength());
      }
    }
    this.sync = in.take(SYNC_SIZE);
  }

  /** Runs a decoder, and reports as corruption whatever bad bytes made it throw. */
  public static <T> T decode(Supplier<T> decoder) {
    try {
      return decoder.get();
    } catch (IndexOutOfBoundsException e) {
      throw new CorruptFileException("a value lies out of range, so it is truncated or corrupt", e);
    } catch (AvroRuntimeException
        | IllegalArgumentException
        | ClassCastException
        | ArithmeticException e) {
      throw new CorruptFileException("it is corrupt (" + e.getMessage() + ")", e);
    }
  }

  /** The writer's schema, as JSON. */
  public String schema() {
    return schema;
  }

  /** Whether the header has the key that Iceberg's Java library adds to its Avro files. */
  public boolean isByIcebergJava() {
    return byIcebergJava;
  }

  /** Moves to the next block, after all records of the one before were read. */
  public boolean nextBlock() {
    if (records.remaining() != 0) {
      throw new CorruptFileException("a block's records do not fill it, so it is corrupt");
    }
    fill(BLOCK_HEAD_BYTES);
    if (in.remaining() == 0) {
      return false;
    }
    long count = in.readLong();
    int length = Math.toIntExact(in.readLong());
    fill(Math.min(length, BlockDecompressor.MAX_BLOCK_BYTES) + SYNC_SIZE);
    byte[] file = in.bytes();
    int start = in.skip(length);
    int marker = in.skip(SYNC_SIZE);
    if (!Arrays.equals(file, marker, marker + SYNC_SIZE, sync, 0, SYNC_SIZE)) {
      throw new CorruptFileException("a block's sync marker is wrong, so it is corrupt");
    }
    decompressor.open(codec, file, start, length, records);
    if (count < 0 || count > records.remaining()) {
      throw new CorruptFileException("a block claims " + count + " records, so it is corrupt");
    }
    recordCount = (int) count;
    return true;
  }

  /** Moves the window on, unless it holds so many more bytes or all that the file has. */
  private void fill(int bytes) {
    int kept = in.remaining();
    if (rest == null || kept >= bytes || kept < 0) {
      return;
    }
    byte[] window = in.bytes().length >= bytes ? in.bytes() : new byte[bytes];
    System.arraycopy(in.bytes(), in.position(), window, 0, kept);
    try {
      in.reset(window, 0, kept + rest.readNBytes(window, kept, window.length - kept));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  public int recordCount() {
    return recordCount;
  }

  public AvroCursor records() {
    return records;
  }
}
