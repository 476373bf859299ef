package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.internal.Shell;
import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.config.internal.Setting;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The settings given as flags. They stay text, so that all mistakes are reported together. */
record SettingFlags(@Nullable Path configFile, Map<Key, List<String>> given) {
  private static final String CONFIG = "--config";

  /** Gives a command a flag for each setting of these scopes. */
  static void addTo(CommandSpec command, Setting.Scope... scopes) {
    command.addOption(
        OptionSpec.builder(CONFIG)
            .type(Path.class)
            .paramLabel("FILE")
            .description("A properties file of settings.")
            .build());
    Stream.of(Key.values())
        .filter(key -> List.of(scopes).contains(key.setting().scope()))
        .forEach(key -> command.addOption(option(key)));
  }

  private static OptionSpec option(Key key) {
    Setting setting = key.setting();
    OptionSpec.Builder option =
        OptionSpec.builder(key.flag())
            .paramLabel(setting.type().label())
            .description(help(setting));
    return (switch (setting.type().arity()) {
          case NONE -> option.type(boolean.class);
          case OPTIONAL -> option.type(String.class).arity("0..1").fallbackValue("true");
          case ONE -> option.type(String.class);
          case REPEATED -> option.type(String[].class);
          case COMMA_SEPARATED -> option.type(String[].class).splitRegex(",");
        })
        .build();
  }

  private static String help(Setting setting) {
    String plain = setting.description().replaceAll("\\[(.*?)]\\(.*?\\)", "$1").replace("`", "");
    return plain.replaceFirst("\\. .*", ".")
        + (setting.type().isList() ? " Repeatable." : "")
        + setting
            .defaultValue()
            .filter(value -> !value.equals("false"))
            .map(value -> " Default: " + value)
            .orElse("");
  }

  static SettingFlags of(ParseResult command) {
    Map<Key, List<String>> given = new EnumMap<>(Key.class);
    for (Key key : Key.values()) {
      Object value = command.matchedOptionValue(key.flag(), null);
      if (value != null) {
        given.put(
            key, value instanceof String[] items ? List.of(items) : List.of(value.toString()));
      }
    }
    return new SettingFlags(command.matchedOptionValue(CONFIG, null), given);
  }

  /** The flags that chose the warehouse, to repeat in another command. */
  String warehouseArguments() {
    return (configFile == null ? "" : " " + CONFIG + " " + Shell.quoted(configFile.toString()))
        + Stream.of(Key.WAREHOUSE, Key.ALLOWED_LOCATIONS)
            .flatMap(
                key ->
                    given.getOrDefault(key, List.of()).stream()
                        .map(value -> " " + key.flag() + " " + Shell.quoted(value)))
            .collect(Collectors.joining());
  }
}
