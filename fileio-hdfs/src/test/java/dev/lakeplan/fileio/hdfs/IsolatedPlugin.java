package dev.lakeplan.fileio.hdfs;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileIOProvider;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.Pattern;

/** The plugin as a host loads it: with its own Hadoop, sharing only the SPI and SLF4J. */
final class IsolatedPlugin {
  private static final Pattern SHARED =
      Pattern.compile("dev\\.lakeplan\\.fileio\\.\\w+|org\\.slf4j\\..*");
  private static final Pattern TEST_ONLY =
      Pattern.compile("minicluster|kerb|test-classes|junit|mockito");

  private IsolatedPlugin() {}

  static FileIOProvider load() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (!TEST_ONLY.matcher(Path.of(entry).getFileName().toString()).find()) {
        urls.add(Path.of(entry).toUri().toURL());
      }
    }
    ClassLoader shared =
        new ClassLoader(ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            return SHARED.matcher(name).matches()
                ? FileIO.class.getClassLoader().loadClass(name)
                : super.findClass(name);
          }
        };
    return ServiceLoader.load(
            FileIOProvider.class, new URLClassLoader(urls.toArray(URL[]::new), shared))
        .stream()
        .map(ServiceLoader.Provider::get)
        .filter(provider -> provider.schemes().contains("hdfs"))
        .findFirst()
        .orElseThrow();
  }
}
