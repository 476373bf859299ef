package dev.lakeplan.manifestsort;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.manifestsort.spi.Manifest;
import dev.lakeplan.manifestsort.spi.ManifestSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;

/** The options of one pass: the call's, over the table's, over the defaults. */
record PassOptions(
    boolean sorts,
    boolean forced,
    String order,
    long budgetBytes,
    long thresholdBytes,
    long targetBytes,
    List<String> warnings) {
  static final String ENABLED = "manifest-sort.enabled";
  static final String ORDER = "manifest-sort.order";
  static final String FORCE = "manifest-sort.force-rewrite";
  static final String BUDGET = "manifest-sort.max-rewrite-size";
  static final String THRESHOLD = "manifest-sort.full-threshold-size";
  static final List<String> NAMES = List.of(ENABLED, ORDER, FORCE, BUDGET, THRESHOLD);

  private static final String DEFAULT_ORDER = "partition-first";
  private static final long ORDINARY_BUDGET = 256 << 20;

  static PassOptions of(ManifestSnapshot table, Map<String, String> call) {
    Map<String, String> all = new HashMap<>(table.options());
    all.putAll(call);
    boolean sortingRefused = "false".equalsIgnoreCase(call.get(ENABLED));
    boolean forced = read(all, FORCE, PassOptions::flag, false) && !sortingRefused;
    List<String> warnings = new ArrayList<>();
    if ("true".equalsIgnoreCase(table.options().getOrDefault(FORCE, "").strip())) {
      warnings.add(
          "The table has "
              + FORCE
              + "=true saved, so every pass rewrites every manifest. It is meant for one call: remove it");
    }
    new TreeSet<>(all.keySet())
        .stream()
            .filter(name -> name.startsWith("manifest-sort.") && !NAMES.contains(name))
            .forEach(
                name -> warnings.add("The table's option " + name + " is unknown, and ignored"));
    Optional<String> obstacle = table.layout().obstacleToChoosing();
    if (call.containsKey(ORDER) && obstacle.isPresent()) {
      throw new InvalidOptionsException(
          "Cannot sort %s by %s: %s".formatted(table.tableName(), call.get(ORDER), obstacle.get()));
    }
    if (obstacle.isPresent() && all.remove(ORDER) != null) {
      warnings.add("The table's option " + ORDER + " is ignored: " + obstacle.get());
    }
    boolean sorts = read(all, ENABLED, PassOptions::flag, false) || forced;
    return new PassOptions(
        sorts,
        forced,
        sorts || call.containsKey(ORDER)
            ? read(all, ORDER, text -> text, DEFAULT_ORDER)
            : DEFAULT_ORDER,
        read(all, BUDGET, ByteSizes::parse, forced ? Long.MAX_VALUE : ORDINARY_BUDGET),
        read(all, THRESHOLD, ByteSizes::parse, 16L << 20),
        table.targetManifestBytes(),
        warnings);
  }

  /** What counts as small, for a manifest or a data file, is less than this. */
  static long leastOf(long targetBytes) {
    return targetBytes - targetBytes / 4;
  }

  boolean isSmall(Manifest manifest) {
    return manifest.bytes() < leastOf(targetBytes);
  }

  private static <T> T read(
      Map<String, String> options, String name, Function<String, T> parser, T fallback) {
    String text = options.get(name);
    try {
      return text == null ? fallback : parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      throw new InvalidOptionsException(name + ": " + e.getMessage());
    }
  }

  private static boolean flag(String text) {
    if (!text.matches("(?i)true|false")) {
      throw new IllegalArgumentException("expected true or false, found '" + text + "'");
    }
    return Boolean.parseBoolean(text);
  }
}
