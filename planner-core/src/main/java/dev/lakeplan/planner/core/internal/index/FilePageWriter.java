package dev.lakeplan.planner.core.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.iceberg.internal.avro.CorruptFileException;
import dev.lakeplan.iceberg.internal.manifest.BytesVector;
import dev.lakeplan.iceberg.internal.manifest.ColumnVector;
import dev.lakeplan.iceberg.internal.manifest.EntryField;
import dev.lakeplan.iceberg.internal.manifest.LongVector;
import dev.lakeplan.iceberg.internal.manifest.ManifestColumns;
import dev.lakeplan.iceberg.internal.manifest.StatsTable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;

/** Writes the {@link FilePage}s of one manifest, in order. */
final class FilePageWriter {
  private static final int PATH_COLUMN = MetadataColumns.DELETE_FILE_PATH.fieldId();

  /** The bytes that need no escape in JSON. */
  private static final boolean[] PLAIN = new boolean[256];

  static {
    Arrays.fill(PLAIN, ' ', 0x80, true);
    PLAIN['"'] = false;
    PLAIN['\\'] = false;
  }

  private static final BytesVector ABSENT = new BytesVector();

  /** In the order of their flags in {@link FileRow}. */
  private static final List<EntryField> OPTIONAL =
      List.of(
          EntryField.SPLIT_OFFSETS,
          EntryField.SORT_ORDER_ID,
          EntryField.KEY_METADATA,
          EntryField.EQUALITY_IDS,
          EntryField.REFERENCED_DATA_FILE,
          EntryField.CONTENT_OFFSET,
          EntryField.CONTENT_SIZE);

  private static final int OFFSETS_PLACE = OPTIONAL.indexOf(EntryField.SPLIT_OFFSETS);
  private static final int TARGET_PLACE = OPTIONAL.indexOf(EntryField.REFERENCED_DATA_FILE);

  private final ManifestColumns manifest;
  private final boolean holdsDeletes;
  private final BytesVector paths;
  private final BytesVector formats;
  private final BytesVector referenced;
  private final BytesVector offsets;
  private final LongVector sizes;
  private final LongVector ownRowIds;
  private final ColumnVector[] optional;
  private final List<BytesVector> pathBounds;
  private final ByteSink row = new ByteSink();
  private final AvroCursor cursor = new AvroCursor();
  private long rowsBefore;
  private int format;

  FilePageWriter(ManifestColumns manifest, boolean holdsDeletes) {
    this.manifest = manifest;
    this.holdsDeletes = holdsDeletes;
    this.paths = manifest.bytes(EntryField.PATH);
    this.formats = manifest.bytes(EntryField.FORMAT);
    this.referenced = manifest.bytes(EntryField.REFERENCED_DATA_FILE);
    this.offsets = manifest.bytes(EntryField.SPLIT_OFFSETS);
    this.sizes = manifest.numbers(EntryField.FILE_SIZE);
    this.ownRowIds = manifest.numbers(EntryField.FIRST_ROW_ID);
    this.optional = OPTIONAL.stream().map(manifest::vector).toArray(ColumnVector[]::new);
    this.pathBounds =
        manifest.stats().columns().stream()
            .filter(column -> column.fieldId() == PATH_COLUMN)
            .map(StatsTable.Column::bounds)
            .findFirst()
            .orElse(List.of(new BytesVector(), new BytesVector()));
  }

  void write(int from, int to, ByteSink out) {
    byte[] data = paths.data();
    int first = paths.start(from);
    int shared = sharedPathBytes(from, to);
    boolean plain = isPlain(data, first, first + shared);
    for (int entry = from; entry < to && plain; entry++) {
      plain = isPlain(data, paths.start(entry) + shared, paths.start(entry + 1));
    }
    out.writeLong(to - from);
    out.writeLong(plain ? 1 : 0);
    out.writeCounted(data, first, shared);
    for (int entry = from; entry < to; entry++) {
      writeRow(entry, shared);
      out.writeCounted(row.bytes(), 0, row.size());
    }
  }

  private int sharedPathBytes(int from, int to) {
    byte[] data = paths.data();
    int first = paths.start(from);
    int shared = paths.length(from);
    for (int entry = from + 1; entry < to; entry++) {
      int differs =
          Arrays.mismatch(
              data, first, first + shared, data, paths.start(entry), paths.start(entry + 1));
      shared = differs < 0 ? shared : differs;
    }
    return shared;
  }

  private static boolean isPlain(byte[] data, int from, int to) {
    boolean plain = true;
    for (int i = from; i < to; i++) {
      plain &= PLAIN[data[i] & 0xFF];
    }
    return plain;
  }

  private void writeRow(int entry, int sharedPath) {
    long content = content(entry);
    boolean positional = content == FileContent.POSITION_DELETES.id();
    boolean byBounds = positional && !referenced.has(entry) && hasOnePath(entry);
    BytesVector target = byBounds ? pathBounds.get(0) : positional ? referenced : ABSENT;
    optional[TARGET_PLACE] = target;
    optional[OFFSETS_PLACE] = hasUsableOffsets(entry) ? offsets : ABSENT;
    int flags =
        (ownRowIds.has(entry) ? FileRow.OWN_ROW_ID : 0) | (byBounds ? FileRow.TARGET_BY_BOUNDS : 0);
    for (int place = 0; place < optional.length; place++) {
      flags |= optional[place].has(entry) ? FileRow.SPLIT_OFFSETS << place : 0;
    }
    row.clear();
    for (long number : new long[] {flags, content, format(entry), sizes.get(entry), rowId(entry)}) {
      row.writeLong(number);
    }
    row.writeCounted(
        paths.data(), paths.start(entry) + sharedPath, paths.length(entry) - sharedPath);
    for (ColumnVector field : optional) {
      if (field.has(entry) && field instanceof LongVector numbers) {
        row.writeLong(numbers.get(entry));
      } else if (field.has(entry) && field instanceof BytesVector bytes) {
        row.writeCounted(bytes.data(), bytes.start(entry), bytes.length(entry));
      }
    }
  }

  /** Iceberg ignores split offsets that do not end inside their file. */
  private boolean hasUsableOffsets(int entry) {
    long last = Long.MAX_VALUE;
    cursor.reset(offsets.data(), offsets.start(entry), offsets.start(entry + 1));
    while (cursor.remaining() > 0) {
      last = cursor.readLong();
    }
    return last < sizes.get(entry);
  }

  private long content(int entry) {
    LongVector contents = manifest.numbers(EntryField.CONTENT);
    long content = contents.has(entry) ? contents.get(entry) : FileContent.DATA.id();
    boolean isDelete =
        content == FileContent.POSITION_DELETES.id()
            || content == FileContent.EQUALITY_DELETES.id();
    if (holdsDeletes ? !isDelete : content != FileContent.DATA.id()) {
      throw new CorruptFileException(
          "entry %d has the content type %d, in a %s manifest"
              .formatted(entry, content, holdsDeletes ? "delete" : "data"));
    }
    return content;
  }

  private int format(int entry) {
    if (entry == 0 || !areEqual(formats, entry, formats, entry - 1)) {
      String name = new String(formats.data(), formats.start(entry), formats.length(entry), UTF_8);
      format =
          IntStream.range(0, FileRow.FORMATS.size())
              .filter(code -> FileRow.FORMATS.get(code).name().equalsIgnoreCase(name))
              .findFirst()
              .orElseThrow(
                  () ->
                      new CorruptFileException(
                          "entry " + entry + " has the unknown file format '" + name + "'"));
    }
    return format;
  }

  private long rowId(int entry) {
    if (ownRowIds.has(entry)) {
      return ownRowIds.get(entry);
    }
    long offset = rowsBefore;
    if (manifest.numbers(EntryField.STATUS).get(entry) != Entries.DELETED) {
      rowsBefore += manifest.numbers(EntryField.RECORD_COUNT).get(entry);
    }
    return offset;
  }

  private boolean hasOnePath(int entry) {
    BytesVector lower = pathBounds.get(0);
    BytesVector upper = pathBounds.get(1);
    return lower.has(entry) && upper.has(entry) && areEqual(lower, entry, upper, entry);
  }

  private static boolean areEqual(BytesVector left, int leftRow, BytesVector right, int rightRow) {
    return Arrays.equals(
        left.data(),
        left.start(leftRow),
        left.start(leftRow + 1),
        right.data(),
        right.start(rightRow),
        right.start(rightRow + 1));
  }
}
