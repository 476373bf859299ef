package dev.lakeplan.planner.core.internal.tasks;

import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.iceberg.internal.avro.CorruptFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.types.Types;

/** Reads the pages of one scan, as {@code PageBinary} wrote them. It is safe for concurrent use. */
public final class PageReader {
  private final IntFunction<Types.StructType> partitionTypes;
  private final BiFunction<DataFile, DeleteFile[], FileScanTask> taskMaker;
  private final Map<Integer, PartitionData> emptyPartitions = new ConcurrentHashMap<>();

  /**
   * Creates a reader.
   *
   * @param partitionTypes the type of each spec's partitions, by the spec's id
   * @param taskMaker makes the task of a data file. It is called in a page's order.
   */
  public PageReader(
      IntFunction<Types.StructType> partitionTypes,
      BiFunction<DataFile, DeleteFile[], FileScanTask> taskMaker) {
    this.partitionTypes = partitionTypes;
    this.taskMaker = taskMaker;
  }

  /** Reads the delete files with which a page begins. */
  public static List<DeleteFile> readDeletes(
      AvroCursor in, IntFunction<PartitionData> emptyPartitions) {
    List<DeleteFile> deletes = new ArrayList<>();
    for (long runs = in.readLong(); runs > 0; runs--) {
      ManifestRun run = new ManifestRun(in, emptyPartitions);
      for (int i = 0; i < run.files(); i++) {
        deletes.add(new PlannedFile.Delete(run));
      }
    }
    return deletes;
  }

  /** Reads the page that is all that a cursor has left. */
  public List<FileScanTask> read(AvroCursor in) {
    List<DeleteFile> deletes = readDeletes(in, this::emptyPartition);
    List<FileScanTask> tasks = new ArrayList<>();
    DeleteFile[] attached = {};
    for (long runs = in.readLong(); runs > 0; runs--) {
      ManifestRun run = new ManifestRun(in, this::emptyPartition);
      for (int i = 0; i < run.files(); i++) {
        DataFile file = new PlannedFile.Data(run);
        int count = (int) in.readLong();
        if (count >= 0) {
          attached = new DeleteFile[count];
          for (int place = 0; place < count; place++) {
            attached[place] = deletes.get((int) in.readLong());
          }
        }
        tasks.add(taskMaker.apply(file, attached));
      }
    }
    if (in.remaining() != 0) {
      throw new CorruptFileException("a page of tasks does not end where its last file does");
    }
    return tasks;
  }

  private PartitionData emptyPartition(int specId) {
    return emptyPartitions.computeIfAbsent(
        specId, id -> new PartitionData(partitionTypes.apply(id)));
  }
}
