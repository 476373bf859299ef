package dev.lakeplan.shards;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.shards.spi.ShardScheme;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** The known ways of sharding, and their specs as JSON. */
public final class ShardSchemes {
  private final Map<String, ShardScheme> byName = new TreeMap<>();
  private final ObjectMapper json = new ObjectMapper();

  /** Those on the class path. */
  public ShardSchemes() {
    this(ServiceLoader.load(ShardScheme.class));
  }

  /** The given ones. */
  public ShardSchemes(Iterable<ShardScheme> schemes) {
    for (ShardScheme scheme : schemes) {
      if (byName.put(scheme.name(), scheme) != null) {
        throw new IllegalArgumentException("Two shard schemes are named " + scheme.name());
      }
      json.registerSubtypes(scheme.specTypes());
    }
  }

  /**
   * The scheme with a name.
   *
   * @throws InvalidOptionsException if there is none
   */
  public ShardScheme named(String name) {
    ShardScheme scheme = byName.get(name);
    if (scheme == null) {
      throw new InvalidOptionsException(
          "Unknown shard scheme '%s'. The schemes are %s"
              .formatted(name, String.join(", ", byName.keySet())));
    }
    return scheme;
  }

  /** A spec of any stage, or a value that holds some, as JSON. */
  public String toJson(Object value) {
    try {
      return json.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "Cannot write " + value.getClass().getName() + " as JSON: " + e.getOriginalMessage(), e);
    }
  }

  /**
   * Reads what {@link #toJson} wrote.
   *
   * @throws IllegalArgumentException if it is of another stage, or of an unknown type
   */
  public <T> T fromJson(String text, Class<T> type) {
    try {
      return json.readValue(text, type);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "This is no " + type.getSimpleName() + ": " + e.getOriginalMessage(), e);
    }
  }
}
