package dev.lakeplan.distribution.config.internal;

import java.util.Optional;
import java.util.function.Function;

/** The declaration of a setting. Its default is written as a user would write it. */
public record Setting(
    Scope scope, ValueType type, Optional<String> defaultValue, String description) {
  /** What a setting governs. That decides which commands have its flag. */
  public enum Scope {
    /** Every command has the flag. */
    COMMAND,
    /** Only {@code serve} has the flag. */
    SERVER,
    /** The commands that do upkeep, or tell what it would do, have the flag. */
    UPKEEP,
    /** There is no flag, which keeps secrets out of the list of processes. */
    ACCESS
  }

  /** How many values a flag takes. In a file or a variable, commas separate those of a list. */
  public enum Arity {
    NONE,
    OPTIONAL,
    ONE,
    REPEATED,
    COMMA_SEPARATED
  }

  /**
   * A kind of value.
   *
   * @param label what stands for a value in help
   * @param parser refuses a value with an {@link IllegalArgumentException} that says what it
   *     expects
   */
  public record ValueType(String label, Arity arity, Function<String, ?> parser) {
    /** The same type under another label. */
    public ValueType labelled(String other) {
      return new ValueType(other, arity, parser);
    }

    /** Whether a setting of this type has several values. */
    public boolean isList() {
      return arity == Arity.REPEATED || arity == Arity.COMMA_SEPARATED;
    }
  }
}
