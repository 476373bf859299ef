package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.config.Key;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings given as flags. They stay text, so that all mistakes are reported together. */
final class Flags {
  private final Map<Key, List<String>> given = new EnumMap<>(Key.class);

  Flags add(Key key, @Nullable String value) {
    return addAll(key, value == null ? List.of() : List.of(value));
  }

  Flags addAll(Key key, List<String> values) {
    if (!values.isEmpty()) {
      given.put(key, values);
    }
    return this;
  }

  Map<Key, List<String>> given() {
    return given;
  }
}
