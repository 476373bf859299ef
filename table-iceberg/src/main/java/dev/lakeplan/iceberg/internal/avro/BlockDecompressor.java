package dev.lakeplan.iceberg.internal.avro;

import com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateException;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decompresses Avro blocks into one reused buffer. Deflate goes through libdeflate, which is about
 * three times as fast as the JDK's zlib; the JDK's takes over where that cannot be loaded.
 */
public final class BlockDecompressor {
  private static final Logger LOG = LoggerFactory.getLogger(BlockDecompressor.class);
  public static final boolean NATIVE_LOADS = nativeLoads();

  /** A larger block is taken for corruption, not given the whole heap. */
  static final int MAX_BLOCK_BYTES = (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4);

  private final @Nullable LibdeflateDecompressor libdeflate;
  private byte[] buffer = new byte[128 * 1024];

  public BlockDecompressor() {
    this(NATIVE_LOADS);
  }

  public BlockDecompressor(boolean useNative) {
    this.libdeflate = useNative ? new LibdeflateDecompressor() : null;
  }

  private static boolean nativeLoads() {
    try {
      new LibdeflateDecompressor().close();
      return true;
    } catch (LinkageError | RuntimeException e) {
      LOG.info("Reading manifests with the JDK's slower inflater: {}", e.toString());
      return false;
    }
  }

  /** Points the cursor at the block's records, which stay valid until the next call. */
  void open(String codec, byte[] file, int start, int length, AvroCursor records) {
    if (codec.equals("null")) {
      records.reset(file, start, start + length);
      return;
    }
    InputStream block = new ByteArrayInputStream(file, start, length);
    try {
      int size =
          switch (codec) {
            case "deflate" -> inflate(file, start, length);
            case "snappy" -> unsnap(file, start, length);
            case "zstandard" -> drain(new ZstdInputStream(block));
            case "bzip2" -> drain(new BZip2CompressorInputStream(block));
            default ->
                throw new CorruptFileException(
                    "its codec is '"
                        + codec
                        + "', and only deflate, snappy, zstandard, bzip2 and null are supported");
          };
      records.reset(buffer, 0, size);
    } catch (IOException | MalformedInputException | IllegalStateException e) {
      throw new CorruptFileException(
          "a " + codec + " block is corrupt (" + e.getMessage() + ")", e);
    }
  }

  private int inflate(byte[] file, int start, int length) throws IOException {
    if (libdeflate != null) {
      try {
        return libdeflate
            .deflateDecompressEx(file, start, length, buffer, 0, buffer.length)
            .outputBytesProduced();
      } catch (LibdeflateException e) {
        // The block is corrupt or outgrew the buffer. The JDK tells which, and grows the buffer.
        LOG.trace("libdeflate declined a block", e);
      }
    }
    Inflater inflater = new Inflater(true);
    try {
      return drain(
          new InflaterInputStream(
              new ByteArrayInputStream(file, start, length), inflater, 32 * 1024));
    } finally {
      inflater.end();
    }
  }

  private int unsnap(byte[] file, int start, int length) throws IOException {
    int compressed = length - Integer.BYTES;
    reserve(SnappyDecompressor.getUncompressedLength(file, start));
    int size =
        new SnappyDecompressor().decompress(file, start, compressed, buffer, 0, buffer.length);
    CRC32 checksum = new CRC32();
    checksum.update(buffer, 0, size);
    if ((int) checksum.getValue() != ByteBuffer.wrap(file).getInt(start + compressed)) {
      throw new IOException("wrong checksum");
    }
    return size;
  }

  private int drain(InputStream in) throws IOException {
    try (in) {
      int size = in.readNBytes(buffer, 0, buffer.length);
      while (size == buffer.length) {
        reserve(size + 1);
        size += in.readNBytes(buffer, size, buffer.length - size);
      }
      return size;
    }
  }

  private void reserve(int size) throws IOException {
    if (size > MAX_BLOCK_BYTES) {
      throw new IOException(
          "it expands beyond " + MAX_BLOCK_BYTES + " bytes, the limit for this heap");
    }
    if (size > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(MAX_BLOCK_BYTES, Math.max(size, buffer.length * 2)));
    }
  }
}
