package dev.lakeplan.planner.core.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.iceberg.internal.avro.LittleEndian;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The stored form of one manifest's index, and the table of contents of one such image.
 *
 * <pre>
 * image    = chunk* contents trailer
 * chunks   = entries, partitions, one per file page, one per decoded column, [the manifest]
 * contents = id, entry count, has uncounted files, ids of decoded columns, ids of the others,
 *            and per chunk: length, CRC-32C
 * trailer  = length of contents, their CRC-32C, format version, magic (4 bytes each)
 * </pre>
 *
 * <p>Each chunk is checked when it is read, so a scan pays only for what it uses. An image in which
 * some columns with statistics are not decoded is a <i>draft</i>. It ends with the manifest's own
 * bytes, so that it can be finished without storage or its credentials.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record IndexLayout(
    int entryCount,
    boolean hasUncounted,
    int[] columnIds,
    int[] undecodedIds,
    int[] chunkStarts,
    int[] checksums) {
  /** Raise it with any change to the image. Images of another version are rebuilt. */
  static final int FORMAT_VERSION = 3;

  static final int TRAILER_BYTES = 16;
  static final int ENTRIES_CHUNK = 0;
  static final int PARTITIONS_CHUNK = 1;

  private static final int FIRST_PAGE_CHUNK = 2;
  static final int MAGIC = 0x58494C4C;

  /** An image, wherever it lies. */
  interface Image {
    long size() throws IOException;

    byte[] read(long offset, int length) throws IOException;
  }

  private static IndexLayout ofContents(AvroCursor in) {
    int entryCount = (int) in.readLong();
    boolean hasUncounted = in.readLong() != 0;
    int[] columnIds = readIds(in);
    int[] undecodedIds = readIds(in);
    int[] checksums =
        new int
            [pageChunk(pageCount(entryCount))
                + columnIds.length
                + Math.min(1, undecodedIds.length)];
    int[] chunkStarts = new int[checksums.length + 1];
    for (int chunk = 0; chunk < checksums.length; chunk++) {
      chunkStarts[chunk + 1] = chunkStarts[chunk] + (int) in.readLong();
      checksums[chunk] = (int) in.readLong();
    }
    return new IndexLayout(
        entryCount, hasUncounted, columnIds, undecodedIds, chunkStarts, checksums);
  }

  private static int[] readIds(AvroCursor in) {
    int[] ids = new int[(int) in.readLong()];
    Arrays.setAll(ids, place -> (int) in.readLong());
    return ids;
  }

  /**
   * Reads an image's table of contents.
   *
   * @throws IOException if the image is damaged, of another version, or of another manifest
   */
  static IndexLayout read(Image image, String id) throws IOException {
    long end = image.size() - TRAILER_BYTES;
    check(end >= 0, "it is torn");
    byte[] trailer = image.read(end, TRAILER_BYTES);
    int length = LittleEndian.getInt(trailer, 0);
    int expected = LittleEndian.getInt(trailer, 4);
    int version = LittleEndian.getInt(trailer, 8);
    check(LittleEndian.getInt(trailer, 12) == MAGIC && length >= 0 && length <= end, "it is torn");
    check(version == FORMAT_VERSION, "it has another format version");
    byte[] contents = image.read(end - length, length);
    check(checksum(contents, 0, length) == expected && length > 0, "its checksum is wrong");
    AvroCursor in = new AvroCursor().reset(contents, 0, length);
    check(Arrays.equals(in.take(in.readLength()), id.getBytes(UTF_8)), "it is of another manifest");
    return ofContents(in);
  }

  /** Reads a chunk, and checks it. */
  AvroCursor chunk(Image image, int chunk) throws IOException {
    byte[] bytes = image.read(chunkStarts[chunk], chunkStarts[chunk + 1] - chunkStarts[chunk]);
    check(checksum(bytes, 0, bytes.length) == checksums[chunk], "its checksum is wrong");
    return new AvroCursor().reset(bytes, 0, bytes.length);
  }

  private static void check(boolean sound, String problem) throws IOException {
    if (!sound) {
      throw new IOException(problem);
    }
  }

  static int checksum(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }

  static int pageCount(int entries) {
    return (entries + FilePage.ENTRIES - 1) / FilePage.ENTRIES;
  }

  static int pageChunk(int page) {
    return FIRST_PAGE_CHUNK + page;
  }

  boolean isDraft() {
    return undecodedIds.length > 0;
  }

  /** The chunk of a draft that holds the manifest. */
  int manifestChunk() {
    return checksums.length - 1;
  }

  /**
   * The chunk with a column's statistics, or -1 if no entry has any.
   *
   * @throws IOException if this is a draft without that column
   */
  int statsChunk(int fieldId) throws IOException {
    check(Arrays.binarySearch(undecodedIds, fieldId) < 0, "it is a draft without the column");
    int place = Arrays.binarySearch(columnIds, fieldId);
    return place < 0 ? -1 : pageChunk(pageCount(entryCount)) + place;
  }

  long heapBytes() {
    return 96L + (columnIds.length + undecodedIds.length + checksums.length * 2L) * 4;
  }
}
