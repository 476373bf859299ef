package dev.lakeplan.manifestsort;

import dev.lakeplan.batch.InvalidOptionsException;
import java.util.HashMap;
import java.util.Map;

/**
 * What one call of a {@link ManifestCompactor} asks for. Its options win over the table's, and are
 * never saved. Each {@code with} method returns a changed copy, or throws {@link
 * InvalidOptionsException} if it contradicts an earlier one.
 */
public final class PassRequest {
  private final Map<String, String> options;
  private final boolean dryRun;

  private PassRequest(Map<String, String> options, boolean dryRun) {
    this.options = options;
    this.dryRun = dryRun;
  }

  /** The routine pass, as the table is configured. */
  public static PassRequest ordinary() {
    return new PassRequest(Map.of(), false);
  }

  /** Sorts every manifest, whether it needs it or not. */
  public PassRequest withForce() {
    return withOption(PassOptions.FORCE, "true");
  }

  /** Sorts every manifest into an order, such as {@code bucket-first} or {@code column:id}. */
  public PassRequest withOrder(String order) {
    return withForce().withOption(PassOptions.ORDER, order);
  }

  /** Rewrites only about this much, such as {@code 1 gb}, in whole manifests and at least two. */
  public PassRequest withMaxRewriteSize(String size) {
    return withOption(PassOptions.BUDGET, size);
  }

  /** Sets one of the {@code manifest-sort.*} options. */
  public PassRequest withOption(String name, String value) {
    if (!PassOptions.NAMES.contains(name)) {
      throw new InvalidOptionsException(
          "Unknown option '%s'. The options are %s"
              .formatted(name, String.join(", ", PassOptions.NAMES)));
    }
    Map<String, String> changed = new HashMap<>(options);
    String earlier = changed.put(name, value);
    if (earlier != null && !earlier.equalsIgnoreCase(value)) {
      throw new InvalidOptionsException(
          "Contradictory options: %s is both '%s' and '%s'%s"
              .formatted(
                  name,
                  earlier,
                  value,
                  name.equals(PassOptions.FORCE) ? ". An order implies force" : ""));
    }
    if ("true".equalsIgnoreCase(changed.get(PassOptions.FORCE))
        && "false".equalsIgnoreCase(changed.get(PassOptions.ENABLED))) {
      throw new InvalidOptionsException(
          "Contradictory options: force and an order both imply sorting, and "
              + PassOptions.ENABLED
              + " is false");
    }
    return new PassRequest(changed, dryRun);
  }

  /** Only reports what would be rewritten. */
  public PassRequest withDryRun() {
    return new PassRequest(options, true);
  }

  Map<String, String> options() {
    return options;
  }

  boolean dryRun() {
    return dryRun;
  }
}
