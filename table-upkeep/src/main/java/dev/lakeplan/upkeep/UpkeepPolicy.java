package dev.lakeplan.upkeep;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.internal.Durations;
import dev.lakeplan.cleanup.CleanRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What upkeep does to a table, and when. Each option has a default, which a table's property {@code
 * lakeplan.upkeep.OPTION} overrides. A policy is immutable.
 */
public final class UpkeepPolicy {
  /**
   * The table property that asks for the upkeep service, or with {@code false} refuses all upkeep.
   */
  public static final String PROPERTY = "lakeplan.upkeep";

  /** The table property that stops upkeep for a while. */
  public static final String PAUSED = PROPERTY + ".paused";

  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("paused", "false"),
          Map.entry("delay", "30s"),
          Map.entry("compact", "true"),
          Map.entry("manifests", "true"),
          Map.entry("index", "true"),
          Map.entry("expire", "false"),
          Map.entry("clean", "false"),
          Map.entry("clean.interval", "1d"),
          Map.entry("clean.older-than", "3d"),
          Map.entry("clean.allow-recent", "false"),
          Map.entry("tune", "false"),
          Map.entry("tune.budget", "100GiB"),
          Map.entry("tune.drop-index-after", "14d"));

  private final Map<String, String> options;

  private UpkeepPolicy(Map<String, String> options) {
    this.options = options;
  }

  /** {@return the policy that compacts, merges manifests and indexes, and deletes nothing} */
  public static UpkeepPolicy defaults() {
    return new UpkeepPolicy(DEFAULTS);
  }

  /**
   * Changes one option.
   *
   * @param option a name such as {@code expire} or {@code clean.older-than}
   * @param value its value, as a table property would have it
   * @return a changed copy
   * @throws InvalidOptionsException if the option is unknown, or the value does not suit it
   */
  public UpkeepPolicy with(String option, String value) {
    String usual = DEFAULTS.get(option);
    if (usual == null) {
      throw new InvalidOptionsException(
          "Unknown option of upkeep '%s'. The options are %s"
              .formatted(option, String.join(", ", new TreeSet<>(DEFAULTS.keySet()))));
    }
    try {
      Function<String, ?> parser =
          usual.matches("true|false")
              ? UpkeepPolicy::flag
              : usual.endsWith("B") ? ByteSizes::parse : Durations::parse;
      requireNonNull(parser.apply(value));
    } catch (IllegalArgumentException e) {
      throw new InvalidOptionsException(PROPERTY + "." + option + ": " + e.getMessage());
    }
    Map<String, String> changed = new HashMap<>(options);
    changed.put(option, value);
    return new UpkeepPolicy(changed);
  }

  /**
   * Applies a table's properties.
   *
   * @param properties all its properties
   * @return the table's policy
   * @throws InvalidOptionsException if one under {@code lakeplan.upkeep.} is unknown or wrong. A
   *     misspelled one may have been meant to stop a deletion.
   */
  public UpkeepPolicy forTable(Map<String, String> properties) {
    if (!properties.getOrDefault(PROPERTY, "true").strip().matches("(?i)true|false")) {
      throw new InvalidOptionsException(
          "%s: expected true or false, found '%s'".formatted(PROPERTY, properties.get(PROPERTY)));
    }
    UpkeepPolicy policy = this;
    for (Map.Entry<String, String> each : properties.entrySet()) {
      if (each.getKey().startsWith(PROPERTY + ".")) {
        policy = policy.with(each.getKey().substring(PROPERTY.length() + 1), each.getValue());
      }
    }
    return policy;
  }

  /**
   * Tells whether a table asks for the service by itself. One that asks for tuning does.
   *
   * @param properties all its properties
   * @return whether the service keeps it although no pattern names it
   */
  public static boolean isAskedFor(Map<String, String> properties) {
    return Boolean.parseBoolean(
        properties.getOrDefault(PROPERTY, properties.getOrDefault(PROPERTY + ".tune", "")).strip());
  }

  private static boolean flag(String text) {
    if (!text.strip().matches("(?i)true|false")) {
      throw new IllegalArgumentException("expected true or false, found '" + text + "'");
    }
    return Boolean.parseBoolean(text.strip());
  }

  private String option(String name) {
    return requireNonNull(options.get(name));
  }

  /**
   * Tells whether upkeep starts jobs of a kind by itself.
   *
   * @param job the kind
   * @return the option of that name
   */
  public boolean runs(JobKind job) {
    return flag(option(job.label()));
  }

  /** {@return whether upkeep starts no job by itself} */
  public boolean paused() {
    return flag(option("paused"));
  }

  /** {@return how long the service lets commits gather before it looks at a table} */
  public Duration delay() {
    return Durations.parse(option("delay"));
  }

  /** {@return the most bytes that tuning rewrites in one table within 24 hours} */
  public long tuningBudget() {
    return ByteSizes.parse(option("tune.budget"));
  }

  /** {@return how long an index that tuning has made may go unused before it is dropped} */
  public Duration unusedIndexAge() {
    return Durations.parse(option("tune.drop-index-after"));
  }

  /** {@return the time between two clean-ups} */
  public Duration cleanInterval() {
    return Durations.parse(option("clean.interval"));
  }

  /**
   * Describes a clean-up.
   *
   * @return the request, with the policy's age
   * @throws InvalidOptionsException if that is under 24 hours without {@code clean.allow-recent}
   */
  public CleanRequest cleanRequest() {
    return CleanRequest.defaults()
        .withOlderThan(
            Durations.parse(option("clean.older-than")), flag(option("clean.allow-recent")));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof UpkeepPolicy that && options.equals(that.options);
  }

  @Override
  public int hashCode() {
    return options.hashCode();
  }
}
