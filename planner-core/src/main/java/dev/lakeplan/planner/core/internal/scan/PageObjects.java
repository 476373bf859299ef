package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.planner.core.internal.filter.PartitionMatches;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.tasks.PageReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.ResidualEvaluator;

/**
 * Makes Iceberg's objects of a page, for callers in this process. It goes by way of the binary
 * form, so that one piece of code makes the files of every plan.
 */
final class PageObjects {
  private PageObjects() {}

  static List<FileScanTask> of(Page page) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      PageBinary.write(page, false, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    TableMetadata table = page.scan().table();
    String schemaJson = SchemaParser.toJson(page.scan().schema());
    Map<Integer, String> specJson = new HashMap<>();
    Iterator<ResidualEvaluator> residuals = residuals(page).iterator();
    PageReader reader =
        new PageReader(
            specId -> page.partitionType(table.spec(specId)),
            (file, deletes) ->
                new BaseFileScanTask(
                    file,
                    deletes,
                    schemaJson,
                    specJson.computeIfAbsent(
                        file.specId(), id -> PartitionSpecParser.toJson(table.spec(id))),
                    residuals.next()));
    return Collections.unmodifiableList(
        reader.read(new AvroCursor().reset(out.toByteArray(), 0, out.size())));
  }

  /** One entry of a delete manifest, without statistics, as a page of this scan would have it. */
  static DeleteFile deleteFile(Page page, Manifest manifest, int entry) {
    ByteSink out = new ByteSink();
    out.writeLong(1);
    new FileBinary(page.scan(), page.open(manifest), 1, out).writeDelete(entry, List.of());
    return PageReader.readDeletes(
            new AvroCursor().reset(out.bytes(), 0, out.size()),
            specId -> new PartitionData(page.partitionType(page.scan().table().spec(specId))))
        .get(0);
  }

  /** The residual of each task, in the page's order. */
  private static List<ResidualEvaluator> residuals(Page page) {
    List<ResidualEvaluator> residuals = new ArrayList<>();
    for (Slice slice : page.slices()) {
      IndexedManifest manifest = page.open(slice.manifest());
      PartitionMatches partitions = page.selection().partitionsOf(manifest);
      Map<BitSet, ResidualEvaluator> byVerdicts = new HashMap<>();
      for (int entry : slice.entries()) {
        int tuple = manifest.entries().partition(entry);
        residuals.add(
            byVerdicts.computeIfAbsent(
                partitions.verdicts(tuple),
                verdicts ->
                    ResidualEvaluator.unpartitioned(partitions.residual(tuple).toExpression())));
      }
    }
    return residuals;
  }
}
