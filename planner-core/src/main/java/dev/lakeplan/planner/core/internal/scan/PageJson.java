package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.MemoryBudget;
import dev.lakeplan.planner.core.internal.deletes.DeleteIndex;
import dev.lakeplan.planner.core.internal.filter.FilterWriter;
import dev.lakeplan.planner.core.internal.filter.LongLists;
import dev.lakeplan.planner.core.internal.filter.PartitionMatches;
import dev.lakeplan.planner.core.internal.index.Entries;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.json.JsonOutput;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Types;

/** Writes a page as REST's JSON, from the index's bytes and with no object per task. */
final class PageJson {
  private static final byte[] TASK = JsonOutput.ascii("{\"data-file\":");
  private static final byte[] REFERENCES = JsonOutput.ascii(",\"delete-file-references\":[");
  private static final byte[] RESIDUAL = JsonOutput.ascii(",\"residual-filter\":");

  /** Each may repeat a long filter. */
  private static final int MAX_KEPT_RESIDUAL_BYTES = 256 * 1024;

  private record Verdicts(int specId, BitSet leaves, List<LongLists.Cut> cuts) {}

  private final Page page;
  private final JsonOutput out;
  private final Map<Verdicts, byte[]> residuals = new HashMap<>();
  private final Map<Integer, Types.StructType> partitionTypes = new HashMap<>();

  private final DeletePlaces deletePlaces = new DeletePlaces();
  private final LongLists lists;

  private long residualBytes;
  private int tasks;

  PageJson(Page page, JsonOutput out) {
    this.page = page;
    this.out = out;
    this.lists = new LongLists(page.scan().condition(), page.scan().client());
  }

  /** Writes the members of a response that hold the page. */
  void writeMembers() {
    out.raw("\"file-scan-tasks\":[");
    // Taken before the first task, while a refusal can still be sent.
    try (MemoryBudget.Lease lease = page.holdStats()) {
      Iterator<int[]> attached = page.deletes().iterator();
      page.slices().forEach(slice -> writeTasks(slice, attached));
    }
    out.raw(']');
    if (deletePlaces.size() > 0) {
      out.key("delete-files").raw('[');
      writeDeleteFiles();
      out.raw(']');
    }
  }

  private void writeTasks(Slice slice, Iterator<int[]> attached) {
    IndexedManifest manifest = page.open(slice.manifest());
    FileJson files = fileJson(manifest, page.scan().statsIds());
    Entries entries = manifest.entries();
    PartitionMatches partitions = page.selection().partitionsOf(manifest);
    boolean residualVaries = page.selection().filterOf(slice.manifest()).usesPartitions();
    int lastTuple = -1;
    byte[] residual = {};
    for (int entry : slice.entries()) {
      int tuple = residualVaries ? entries.partition(entry) : 0;
      if (tuple != lastTuple || !lists.isEmpty()) {
        residual = residual(slice.manifest(), partitions, tuple, lists.cutsFor(manifest, entry));
        lastTuple = tuple;
      }
      out.separator(tasks++).raw(TASK);
      files.write(entry);
      int[] deletes = attached.next();
      if (deletes.length > 0) {
        writeReferences(deletes);
      }
      out.raw(RESIDUAL).raw(residual).raw('}');
    }
  }

  private byte[] residual(
      Manifest manifest, PartitionMatches partitions, int tuple, List<LongLists.Cut> cuts) {
    Verdicts verdicts = new Verdicts(manifest.listed().specId(), partitions.verdicts(tuple), cuts);
    byte[] json = residuals.get(verdicts);
    if (json == null) {
      json =
          FilterWriter.residual(
              partitions.residual(tuple), cuts, page.scan().specOf(manifest), page.scan().client());
      residualBytes += json.length;
      if (residualBytes > MAX_KEPT_RESIDUAL_BYTES) {
        residuals.clear();
        residualBytes = json.length;
      }
      residuals.put(verdicts, json);
    }
    return json;
  }

  private void writeReferences(int[] deletes) {
    out.raw(REFERENCES);
    for (int i = 0; i < deletes.length; i++) {
      out.separator(i).number(deletePlaces.add(deletes[i]));
    }
    out.raw(']');
  }

  private void writeDeleteFiles() {
    DeleteIndex deletes = page.deletes().index();
    Map<String, FileJson> writers = new HashMap<>();
    for (int place = 0; place < deletePlaces.size(); place++) {
      int delete = deletePlaces.at(place);
      Manifest manifest = deletes.manifest(delete);
      out.separator(place);
      writers
          .computeIfAbsent(manifest.id(), id -> fileJson(page.open(manifest), List.of()))
          .write(deletes.entry(delete));
    }
  }

  private FileJson fileJson(IndexedManifest manifest, List<Integer> statsIds) {
    PartitionSpec spec = page.scan().specOf(manifest.manifest());
    Types.StructType partitionType =
        partitionTypes.computeIfAbsent(spec.specId(), id -> page.partitionType(spec));
    return new FileJson(page.scan(), manifest, partitionType, statsIds, out);
  }
}
