package dev.lakeplan.distribution.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.planner.core.internal.Spelling;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Settings as text, each with the place it came from. A source that is added later wins. Mistakes
 * are collected, so that they can be reported together.
 */
final class RawSettings {
  static final String VARIABLE_PREFIX = "LAKEPLAN_";
  static final String CONFIG_VARIABLE = VARIABLE_PREFIX + "CONFIG";

  private static final String CATALOG_PROPERTY = "catalog.";
  private static final String CATALOG_VARIABLE = VARIABLE_PREFIX + "CATALOG_";

  private record Value(List<String> items, String origin) {}

  private final Map<Key, Value> values = new EnumMap<>(Key.class);
  private final Map<String, String> catalogProperties = new HashMap<>();
  private final List<String> mistakes = new ArrayList<>();

  void addFile(Path file) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(decode(Files.readAllBytes(file))));
    } catch (NoSuchFileException e) {
      mistakes.add("The configuration file " + file + " does not exist");
    } catch (CharacterCodingException e) {
      mistakes.add("The configuration file " + file + " is not UTF-8. Save it in that encoding");
    } catch (IOException | IllegalArgumentException e) {
      mistakes.add("Cannot read the configuration file " + file + ": " + e);
    }
    for (String name : new TreeSet<>(properties.stringPropertyNames())) {
      String text = properties.getProperty(name);
      if (name.startsWith(CATALOG_PROPERTY)) {
        catalogProperties.put(name.substring(CATALOG_PROPERTY.length()), text);
      } else {
        add(Key::property, name, text, name + " in " + file);
      }
    }
  }

  /** Windows editors start a file with a byte order mark, and some write UTF-16. */
  private static String decode(byte[] bytes) throws CharacterCodingException {
    boolean isUtf16 = bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xFE;
    String text = (isUtf16 ? UTF_16 : UTF_8).newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    if (text.indexOf('\0') >= 0) {
      throw new CharacterCodingException();
    }
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  void addEnvironment(Map<String, String> environment) {
    new TreeMap<>(environment)
        .forEach(
            (name, text) -> {
              if (name.startsWith(CATALOG_VARIABLE)) {
                catalogProperties.put(catalogProperty(name), text);
              } else if (name.startsWith(VARIABLE_PREFIX) && !name.equals(CONFIG_VARIABLE)) {
                add(Key::variable, name, text, name);
              }
            });
  }

  void addFlags(Map<Key, List<String>> flags) {
    flags.forEach((key, items) -> values.put(key, new Value(items, key.flag())));
  }

  private static String catalogProperty(String variable) {
    return variable
        .substring(CATALOG_VARIABLE.length())
        .toLowerCase(Locale.ROOT)
        .replace("__", "-")
        .replace('_', '.');
  }

  private void add(Function<Key, String> naming, String name, String text, String origin) {
    Map<String, Key> known = new TreeMap<>();
    Arrays.stream(Key.values()).forEach(key -> known.put(naming.apply(key), key));
    Key key = known.get(name);
    if (key == null) {
      String hint =
          Spelling.nearest(name, known.keySet()).map(". Did you mean %s?"::formatted).orElse("");
      mistakes.add(origin + ": unknown setting" + hint);
    } else if (key == Key.ALLOWED_LOCATIONS) {
      List<String> items =
          Arrays.stream(text.split(",")).map(String::strip).filter(s -> !s.isEmpty()).toList();
      values.put(key, new Value(items, origin));
    } else {
      values.put(key, new Value(List.of(text.strip()), origin));
    }
  }

  /** The parsed value; empty if it is unset, or if the parser refused it. */
  <T> Optional<T> one(Key key, Function<String, T> parser) {
    return all(key, parser).stream().findFirst();
  }

  /** The items that the parser accepts. It refuses one with an IllegalArgumentException. */
  <T> List<T> all(Key key, Function<String, T> parser) {
    Value value = values.get(key);
    List<T> parsed = new ArrayList<>();
    if (value != null) {
      for (String item : value.items()) {
        try {
          parsed.add(parser.apply(item));
        } catch (IllegalArgumentException e) {
          mistakes.add(value.origin() + ": " + e.getMessage());
        }
      }
    }
    return parsed;
  }

  Map<String, String> catalogProperties() {
    return catalogProperties;
  }

  void reportMistakes() {
    if (!mistakes.isEmpty()) {
      throw new InvalidSettingsException(mistakes);
    }
  }
}
