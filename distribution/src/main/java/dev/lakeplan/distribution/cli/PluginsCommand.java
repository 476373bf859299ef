package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeplan.distribution.plugin.Plugin;
import dev.lakeplan.distribution.plugin.Plugins;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(name = "plugins", description = "Lists what is loaded, and from where.")
final class PluginsCommand implements Callable<Integer> {
  private static final String ROW = "%-12s %-25s %s%n";

  private final Session session;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  PluginsCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException {
    List<Plugin> plugins = session.plugins().all();
    session.out().write((json ? json(plugins) : table(plugins)).getBytes(UTF_8));
    return ExitCode.OK;
  }

  private static String table(List<Plugin> plugins) {
    StringBuilder text = new StringBuilder(ROW.formatted("PLUGIN", "PROVIDES", "FROM"));
    plugins.forEach(
        plugin ->
            text.append(
                ROW.formatted(
                    plugin.name(),
                    "storage: " + String.join(", ", Plugins.schemesOf(plugin)),
                    plugin.origin())));
    return text.toString();
  }

  private static String json(List<Plugin> plugins) {
    ObjectNode root = new ObjectMapper().createObjectNode();
    ArrayNode list = root.putArray("plugins");
    for (Plugin plugin : plugins) {
      ArrayNode schemes =
          list.addObject()
              .put("name", plugin.name())
              .put("origin", plugin.origin().toString())
              .putArray("schemes");
      Plugins.schemesOf(plugin).forEach(schemes::add);
    }
    return root + "\n";
  }
}
