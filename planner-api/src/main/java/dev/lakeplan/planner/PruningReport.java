package dev.lakeplan.planner;

import java.util.List;

/**
 * How a scan was narrowed.
 *
 * @param total the scan's data manifests and their live files
 * @param stages what each stage removed, in the order that they ran
 * @param planned what is left
 */
public record PruningReport(Amount total, List<Stage> stages, Amount planned) {
  /** Copies the list. */
  public PruningReport {
    stages = List.copyOf(stages);
  }

  /** Data manifests, data files, and the bytes of those files. */
  public record Amount(long manifests, long files, long bytes) {}

  /**
   * One pruning stage.
   *
   * @param removed the files that it removed, and the manifests that it left with none
   */
  public record Stage(String name, Amount removed) {}
}
