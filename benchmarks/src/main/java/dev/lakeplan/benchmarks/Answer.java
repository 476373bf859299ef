package dev.lakeplan.benchmarks;

import java.util.List;
import java.util.SplittableRandom;
import org.apache.iceberg.FileScanTask;

/**
 * A plan, boiled down for comparison. The order of its tasks does not matter.
 *
 * @param digest the sum of a hash of each task's data file and its deletion vectors
 */
record Answer(long files, long digest) {
  static final Answer EMPTY = new Answer(0, 0);

  /** One task. A delete file is given as its path and offset. */
  static Answer of(String path, List<String> deletes) {
    long hash = hash(path);
    for (String delete : deletes) {
      hash += hash(path + delete);
    }
    return new Answer(1, hash);
  }

  static Answer of(FileScanTask task) {
    return of(
        task.file().location(),
        task.deletes().stream().map(delete -> delete.location() + delete.contentOffset()).toList());
  }

  private static long hash(String text) {
    return new SplittableRandom(text.hashCode()).nextLong();
  }

  Answer plus(Answer other) {
    return new Answer(files + other.files, digest + other.digest);
  }

  void checkEquals(Answer other) {
    if (!equals(other)) {
      throw new IllegalStateException("The plans differ: " + this + " and " + other);
    }
  }
}
