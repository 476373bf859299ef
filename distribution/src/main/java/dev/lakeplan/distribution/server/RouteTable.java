package dev.lakeplan.distribution.server;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jetty.server.Request;

/** Every route of a server. */
public final class RouteTable {
  record Match(Route route, Map<String, String> rawVariables) {}

  private record Template(Route route, List<String> segments) {
    boolean matches(String[] path) {
      if (path.length != segments.size()) {
        return false;
      }
      for (int i = path.length - 1; i >= 0; i--) {
        String segment = segments.get(i);
        if (segment.startsWith("{") ? path[i].isEmpty() : !segment.equals(path[i])) {
          return false;
        }
      }
      return true;
    }

    Map<String, String> variables(String[] path) {
      Map<String, String> variables = new HashMap<>();
      for (int i = 0; i < path.length; i++) {
        String segment = segments.get(i);
        if (segment.startsWith("{")) {
          variables.put(segment.substring(1, segment.length() - 1), path[i]);
        }
      }
      return variables;
    }
  }

  private final List<Template> templates;

  /** The first route that matches a request serves it. */
  public RouteTable(List<Route> routes) {
    templates =
        routes.stream()
            .map(route -> new Template(route, List.of(split(route.servedPath()))))
            .toList();
  }

  /** The routes, in the order that they are tried. */
  public List<Route> routes() {
    return templates.stream().map(Template::route).toList();
  }

  /** Matches the path before it is decoded, because a name may hold a slash. */
  Optional<Match> find(String method, String rawPath) {
    String[] path = split(rawPath);
    for (Template template : templates) {
      if (template.route().method().equals(method) && template.matches(path)) {
        return Optional.of(new Match(template.route(), template.variables(path)));
      }
    }
    return Optional.empty();
  }

  Optional<Route> routeOf(Request request) {
    return find(request.getMethod(), request.getHttpURI().getPath()).map(Match::route);
  }

  List<String> methodsAt(String rawPath) {
    String[] path = split(rawPath);
    return templates.stream()
        .filter(template -> template.matches(path))
        .map(template -> template.route().method())
        .sorted()
        .toList();
  }

  private static String[] split(String path) {
    return path.split("/", -1);
  }
}
