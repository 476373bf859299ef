package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.TaskPage;
import dev.lakeplan.planner.core.internal.MemoryBudget;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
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

/**
 * One batch: which entries it has, and which delete files apply to each. Nearly all that can make a
 * plan fail has been read by now; the rest is read from the index as the page is written.
 *
 * @param deletes the delete files of each task
 */
public record Page(
    ManifestIndex index, Scan scan, Selection selection, List<Slice> slices, PageDeletes deletes)
    implements TaskPage {
  @Override
  public List<FileScanTask> tasks() {
    return PageObjects.of(this);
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

  /** Makes room for the statistics that writing this page holds in memory. */
  public MemoryBudget.Lease holdStats() {
    int columns = scan.statsIds().size();
    long mostEntries =
        columns == 0
            ? 0
            : slices.stream()
                .mapToLong(slice -> open(slice.manifest()).entries().size())
                .max()
                .orElse(0);
    return index.holdStats(columns * mostEntries);
  }

  IndexedManifest open(Manifest manifest) {
    return index.open(manifest, scan);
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
}
