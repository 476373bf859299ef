package dev.lakeplan.distribution.plugin;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;

/**
 * Sees the JDK, its own jars, and the few packages that a plugin shares with Lakeplan. So a plugin
 * can bring its own version of any other library.
 */
final class PluginClassLoader extends URLClassLoader {
  private static final Set<String> SHARED_PACKAGES =
      Set.of(
          "dev.lakeplan.fileio",
          "dev.lakeplan.fileio.internal",
          "dev.lakeplan.planner",
          "dev.lakeplan.planner.internal",
          "dev.lakeplan.batch",
          "dev.lakeplan.batch.internal",
          "dev.lakeplan.manifestsort.spi",
          "dev.lakeplan.shards.spi",
          "dev.lakeplan.lookahead.spi",
          "dev.lakeplan.compaction.spi",
          "dev.lakeplan.compaction.internal",
          "dev.lakeplan.cleanup",
          "dev.lakeplan.cleanup.internal",
          "dev.lakeplan.format",
          "com.fasterxml.jackson.annotation");

  private static final ClassLoader HOST = PluginClassLoader.class.getClassLoader();

  static {
    registerAsParallelCapable();
  }

  PluginClassLoader(String name, URL[] jars) {
    super("plugin " + name, jars, getPlatformClassLoader());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return isShared(name) ? HOST.loadClass(name) : super.loadClass(name, resolve);
  }

  /** A class that is newer than the host's copy of its package comes from the plugin. */
  private static boolean isShared(String name) {
    if (name.startsWith("org.apache.iceberg.")) {
      // iceberg-api and iceberg-core have packages in common, so only the jar tells them apart.
      return jarOf(Table.class.getName()).equals(jarOf(name));
    }
    boolean inSharedPackage =
        name.startsWith("org.slf4j.")
            || SHARED_PACKAGES.contains(name.substring(0, Math.max(0, name.lastIndexOf('.'))));
    return inSharedPackage && jarOf(name).isPresent();
  }

  private static Optional<String> jarOf(String className) {
    String file = className.replace('.', '/') + ".class";
    return Optional.ofNullable(HOST.getResource(file)).map(url -> url.toString().replace(file, ""));
  }
}
