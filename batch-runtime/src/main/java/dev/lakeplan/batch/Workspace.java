package dev.lakeplan.batch;

import java.nio.file.Path;

/**
 * What a job may use of its machine.
 *
 * @param spillFolder where it keeps what does not fit in memory
 * @param memoryBytes the heap that its sort buffers may take. The job needs about as much again.
 */
public record Workspace(Path spillFolder, long memoryBytes) {
  /** The system's temporary folder, and a quarter of the heap. */
  public static Workspace defaults() {
    return new Workspace(
        Path.of(System.getProperty("java.io.tmpdir")), Runtime.getRuntime().maxMemory() / 4);
  }

  /** The part for each of so many jobs that run at once. */
  public Workspace share(int jobs) {
    return new Workspace(spillFolder, memoryBytes / jobs);
  }
}
