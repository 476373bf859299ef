package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.TaskPage;
import dev.lakeplan.planner.UnreadableMetadataException;
import dev.lakeplan.planner.core.internal.column.BytesColumn;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.column.ValueOrder;
import dev.lakeplan.planner.core.internal.deletes.DeleteMatcher;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.index.Partitions;
import dev.lakeplan.planner.core.internal.json.JsonOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * One batch: which entries it has, and which delete files apply to each. Everything that can make a
 * plan fail has been read by now; the rest is read from the index as the page is written.
 *
 * @param attached for each slice and each of its entries, the numbers of its delete files
 */
public record Page(
    ManifestIndex index,
    Scan scan,
    Selection selection,
    List<Slice> slices,
    List<int[][]> attached,
    DeleteMatcher deletes)
    implements TaskPage {
  @Override
  public List<FileScanTask> tasks() {
    return new PageObjects(this).tasks();
  }

  @Override
  public void writeJson(OutputStream stream) throws IOException {
    JsonOutput.toStream(
        stream,
        out -> {
          out.raw('{');
          new PageJson(this, out).writeMembers();
          out.raw('}');
        });
  }

  IndexedManifest open(Manifest manifest) {
    return index.open(manifest, scan.io());
  }

  /** The type of a spec's partition tuples. A field that the client cannot read is unknown. */
  Types.StructType partitionType(PartitionSpec spec) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (PartitionField field : spec.fields()) {
      Type source = scan.client().isJava() ? null : scan.schema().findType(field.sourceId());
      Type type =
          source == null
              ? spec.partitionType().field(field.fieldId()).type()
              : Transforms.fromString(field.transform().toString()).getResultType(source);
      fields.add(
          Types.NestedField.optional(
              field.fieldId(),
              field.name(),
              field.transform() instanceof UnknownTransform ? Types.UnknownType.get() : type));
    }
    return Types.StructType.of(fields);
  }

  /** A partition value in Iceberg's Java representation. */
  static @Nullable Object partitionValue(
      IndexedManifest manifest, Partitions partitions, int tuple, Types.NestedField field) {
    BytesColumn values = partitions.values(field.fieldId());
    if (!values.has(tuple) || field.type().typeId() == Type.TypeID.UNKNOWN) {
      return null;
    }
    if (!ValueOrder.of(field.type())
        .accepts(values.data(), values.start(tuple), values.end(tuple))) {
      throw new UnreadableMetadataException(
          manifest.listed().path(),
          "its partition field " + field.name() + " is no " + field.type(),
          null);
    }
    return Reading.decode(field.type(), values.get(tuple));
  }
}
