package dev.lakeplan.planner.core.oracle;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.ContentFileUtil;

/** What a task says of a file, in a form that compares and prints well. */
final class Facts {
  private Facts() {}

  static Map<String, Object> of(
      ContentFile<?> file, Types.StructType partitionType, boolean withSequenceNumbers) {
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("path", file.location());
    facts.put("content", file.content());
    facts.put("format", file.format());
    facts.put("spec", file.specId());
    facts.put("partition", partition(file, partitionType));
    facts.put("records", file.recordCount());
    facts.put("bytes", file.fileSizeInBytes());
    facts.put("split offsets", file.splitOffsets());
    facts.put("sort order", file.sortOrderId());
    facts.put("key metadata", printable(file.keyMetadata()));
    facts.put("first row id", file.firstRowId());
    if (withSequenceNumbers) {
      facts.put("data sequence number", file.dataSequenceNumber());
      facts.put("file sequence number", file.fileSequenceNumber());
    }
    if (file instanceof DeleteFile delete) {
      facts.put("equality ids", delete.equalityFieldIds());
      facts.put("data file", ContentFileUtil.referencedDataFileLocation(delete));
      facts.put("offset", delete.contentOffset());
      facts.put("length", delete.contentSizeInBytes());
    }
    return facts;
  }

  /** The statistics of the columns that pass a test. */
  static Map<String, Object> statistics(ContentFile<?> file, IntPredicate wanted) {
    Map<String, Object> facts = new TreeMap<>();
    BiConsumer<String, Map<Integer, ?>> add =
        (name, byColumn) -> {
          if (byColumn != null) {
            byColumn.keySet().stream()
                .filter(wanted::test)
                .forEach(id -> facts.put(name + " of " + id, printable(byColumn.get(id))));
          }
        };
    add.accept("size", file.columnSizes());
    add.accept("values", file.valueCounts());
    add.accept("nulls", file.nullValueCounts());
    add.accept("NaNs", file.nanValueCounts());
    add.accept("lower", file.lowerBounds());
    add.accept("upper", file.upperBounds());
    return facts;
  }

  /** Deletion vectors share a path. */
  static String nameOf(DeleteFile delete) {
    return delete.location() + "@" + delete.contentOffset();
  }

  /** A value whose source column is gone has no type, so no client can read it. */
  private static List<Object> partition(ContentFile<?> file, Types.StructType partitionType) {
    List<Object> values = new ArrayList<>();
    for (Types.NestedField field : partitionType.fields()) {
      Object value = file.partition().get(values.size(), Object.class);
      values.add(
          field.type().typeId() == Type.TypeID.UNKNOWN
              ? null
              : printable(Values.promoted(value, field.type())));
    }
    return values;
  }

  private static Object printable(Object value) {
    return value instanceof ByteBuffer bytes
        ? "0x" + HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes))
        : value;
  }
}
