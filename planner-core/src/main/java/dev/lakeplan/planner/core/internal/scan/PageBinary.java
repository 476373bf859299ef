package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.deletes.DeleteIndex;
import dev.lakeplan.planner.core.internal.filter.StatsPruning;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataColumns;

/**
 * Writes a page in its binary form, from the index's bytes and with no object per task.
 *
 * <p>Numbers are Avro's, and bytes follow their length. A page is its delete files and then its
 * data files, each as a number of runs. A run has the files of one manifest, as {@link FileBinary}
 * writes them. Each data file is followed by the number of its delete files and their places in the
 * page, or by -1 if they are those of the file before it. Residuals are not sent: a reader has the
 * filter and the partition, from which they follow.
 *
 * <p>Released catalog jars read this form, so a change to it needs a new version of the exchange.
 */
public final class PageBinary {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final List<Integer> PATH_COLUMN =
      List.of(MetadataColumns.DELETE_FILE_PATH.fieldId());

  private final Page page;
  private final boolean filtersDeletes;
  private final OutputStream stream;
  private final ByteSink out = new ByteSink();

  private final DeletePlaces places = new DeletePlaces();

  private PageBinary(Page page, boolean filtersDeletes, OutputStream stream) {
    this.page = page;
    this.filtersDeletes = filtersDeletes;
    this.stream = stream;
  }

  /**
   * Writes a page.
   *
   * @param filtersDeletes whether to leave out the equality deletes that can only remove rows which
   *     fail the filter. A reader that rewrites whole files needs those too.
   */
  public static void write(Page page, boolean filtersDeletes, OutputStream stream)
      throws IOException {
    PageBinary writer = new PageBinary(page, filtersDeletes, stream);
    writer.writeDeleteFiles();
    writer.writeDataFiles();
    writer.sendBeyond(0);
  }

  private void writeDeleteFiles() throws IOException {
    Collection<List<Integer>> runs = deletesByManifest();
    out.writeLong(runs.size());
    for (List<Integer> run : runs) {
      DeleteIndex deletes = page.deletes().index();
      IndexedManifest manifest = page.open(deletes.manifest(run.get(0)));
      List<Integer> kept = run.stream().filter(delete -> isNeeded(manifest, delete)).toList();
      FileBinary files = new FileBinary(page.scan(), manifest, kept.size(), out);
      for (int delete : kept) {
        List<Integer> keys = deletes.equalityIds(delete);
        files.writeDelete(deletes.entry(delete), keys.isEmpty() ? PATH_COLUMN : keys);
        places.add(delete);
        sendBeyond(CHUNK_BYTES);
      }
    }
  }

  private Collection<List<Integer>> deletesByManifest() {
    BitSet named = new BitSet();
    int[] before = {};
    for (int[] deletes : page.deletes()) {
      if (deletes != before && deletes.length > 0) {
        Arrays.stream(deletes).forEach(named::set);
        before = deletes;
      }
    }
    Map<String, List<Integer>> runs = new LinkedHashMap<>();
    named.stream()
        .forEach(
            delete ->
                runs.computeIfAbsent(
                        page.deletes().index().manifest(delete).id(), id -> new ArrayList<>())
                    .add(delete));
    return runs.values();
  }

  /** A delete file's other columns say nothing of the rows that it removes, so only keys count. */
  private boolean isNeeded(IndexedManifest manifest, int delete) {
    DeleteIndex deletes = page.deletes().index();
    List<Integer> keys = deletes.equalityIds(delete);
    if (!filtersDeletes || keys.isEmpty()) {
      return true;
    }
    int entry = deletes.entry(delete);
    long[] rows = Bits.range(manifest.entries().size(), entry, entry + 1);
    page.scan()
        .condition()
        .narrow(
            rows,
            (leaf, undecided) -> {
              if (keys.contains(leaf.term().fieldId())) {
                StatsPruning.narrow(
                    leaf,
                    true,
                    manifest.bounds(leaf.term().fieldId(), leaf.term().reading()),
                    undecided);
              }
            });
    return !Bits.isEmpty(rows);
  }

  private void writeDataFiles() throws IOException {
    out.writeLong(page.slices().size());
    int[] before = {};
    Iterator<int[]> attached = page.deletes().iterator();
    for (Slice slice : page.slices()) {
      FileBinary files =
          new FileBinary(page.scan(), page.open(slice.manifest()), slice.entries().length, out);
      for (int entry : slice.entries()) {
        files.writeData(entry);
        int[] deletes = attached.next();
        if (Arrays.equals(deletes, before)) {
          out.writeLong(-1);
        } else {
          before = deletes;
          writePlaces(before);
        }
        sendBeyond(CHUNK_BYTES);
      }
    }
  }

  private void writePlaces(int[] deletes) {
    int[] kept = Arrays.stream(deletes).filter(places::has).toArray();
    out.writeLong(kept.length);
    for (int delete : kept) {
      out.writeLong(places.add(delete));
    }
  }

  private void sendBeyond(int bytes) throws IOException {
    if (out.size() > bytes) {
      stream.write(out.bytes(), 0, out.size());
      out.clear();
    }
  }
}
