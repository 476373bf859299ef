package dev.lakeplan.planner.core.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.iceberg.internal.BytesVector;
import dev.lakeplan.iceberg.internal.CorruptFileException;
import dev.lakeplan.iceberg.internal.EntryField;
import dev.lakeplan.iceberg.internal.LongVector;
import dev.lakeplan.iceberg.internal.ManifestColumns;
import dev.lakeplan.iceberg.internal.StatsTable;
import dev.lakeplan.planner.core.internal.column.ByteSink;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;

/** Writes the {@link FilePage}s of one manifest, in order. */
final class FilePageWriter {
  private static final int PATH_COLUMN = MetadataColumns.DELETE_FILE_PATH.fieldId();

  private final ManifestColumns manifest;
  private final boolean holdsDeletes;
  private final BytesVector paths;
  private final BytesVector formats;
  private final List<BytesVector> pathBounds;
  private final ByteSink row = new ByteSink();
  private long rowsBefore;
  private int format;

  FilePageWriter(ManifestColumns manifest, boolean holdsDeletes) {
    this.manifest = manifest;
    this.holdsDeletes = holdsDeletes;
    this.paths = manifest.bytes(EntryField.PATH);
    this.formats = manifest.bytes(EntryField.FORMAT);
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
    int shared = paths.length(from);
    for (int entry = from + 1; entry < to; entry++) {
      int differs =
          Arrays.mismatch(
              data, first, first + shared, data, paths.start(entry), paths.start(entry + 1));
      shared = differs < 0 ? shared : differs;
    }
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

  private static boolean isPlain(byte[] data, int from, int to) {
    for (int i = from; i < to; i++) {
      if (data[i] < ' ' || data[i] == '"' || data[i] == '\\') {
        return false;
      }
    }
    return true;
  }

  private void writeRow(int entry, int sharedPath) {
    long content = content(entry);
    BytesVector referenced = manifest.bytes(EntryField.REFERENCED_DATA_FILE);
    boolean positional = content == FileContent.POSITION_DELETES.id();
    boolean byBounds = positional && !referenced.has(entry) && hasOnePath(entry);
    boolean targeted = byBounds || (positional && referenced.has(entry));
    row.clear();
    row.writeLong(
        flag(EntryField.FIRST_ROW_ID, entry, FileRow.OWN_ROW_ID)
            | flag(EntryField.SPLIT_OFFSETS, entry, FileRow.SPLIT_OFFSETS)
            | flag(EntryField.SORT_ORDER_ID, entry, FileRow.SORT_ORDER_ID)
            | flag(EntryField.KEY_METADATA, entry, FileRow.KEY_METADATA)
            | flag(EntryField.EQUALITY_IDS, entry, FileRow.EQUALITY_IDS)
            | flag(EntryField.CONTENT_OFFSET, entry, FileRow.CONTENT_OFFSET)
            | flag(EntryField.CONTENT_SIZE, entry, FileRow.CONTENT_SIZE)
            | (targeted ? FileRow.TARGET : 0)
            | (byBounds ? FileRow.TARGET_BY_BOUNDS : 0));
    row.writeLong(content);
    row.writeLong(format(entry));
    writeNumber(EntryField.FILE_SIZE, entry);
    row.writeCounted(
        paths.data(), paths.start(entry) + sharedPath, paths.length(entry) - sharedPath);
    row.writeLong(rowId(entry));
    writeBytes(manifest.bytes(EntryField.SPLIT_OFFSETS), entry);
    writeNumber(EntryField.SORT_ORDER_ID, entry);
    writeBytes(manifest.bytes(EntryField.KEY_METADATA), entry);
    writeBytes(manifest.bytes(EntryField.EQUALITY_IDS), entry);
    if (targeted) {
      writeBytes(byBounds ? pathBounds.get(0) : referenced, entry);
    }
    writeNumber(EntryField.CONTENT_OFFSET, entry);
    writeNumber(EntryField.CONTENT_SIZE, entry);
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
    LongVector own = manifest.numbers(EntryField.FIRST_ROW_ID);
    if (own.has(entry)) {
      return own.get(entry);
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

  private int flag(EntryField field, int entry, int flag) {
    return manifest.vector(field).has(entry) ? flag : 0;
  }

  private void writeNumber(EntryField field, int entry) {
    LongVector numbers = manifest.numbers(field);
    if (numbers.has(entry)) {
      row.writeLong(numbers.get(entry));
    }
  }

  private void writeBytes(BytesVector values, int entry) {
    if (values.has(entry)) {
      row.writeCounted(values.data(), values.start(entry), values.length(entry));
    }
  }
}
