package dev.lakeplan.distribution.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real PostgreSQL on loopback, which all tests of a JVM share. It stops when the JVM does. */
public final class Postgres {
  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");
  private static final boolean AS_ROOT = "root".equals(System.getProperty("user.name"));
  private static @Nullable Postgres shared;

  private final Path programs;
  private final Path folder = Files.createTempDirectory("postgres");
  private final AtomicInteger databases = new AtomicInteger();
  private final int port;

  private Postgres(Path programs) throws IOException {
    this.programs = programs;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    if (AS_ROOT) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    run("initdb", "--username=lake", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync");
    Files.writeString(
        folder.resolve("data/postgresql.conf"),
        "port = %d\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nfsync = off\n"
            .formatted(port),
        StandardOpenOption.APPEND);
    start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
  }

  /** Skips the test if there is no PostgreSQL, except on CI. */
  public static synchronized Postgres shared() throws IOException {
    if (shared == null) {
      Optional<Path> programs = find();
      String advice = "Install PostgreSQL, or set POSTGRES_BIN to the folder of its initdb";
      if (Boolean.parseBoolean(System.getenv("CI"))) {
        assertThat(programs).withFailMessage(advice).isPresent();
      }
      assumeTrue(programs.isPresent(), advice);
      shared = new Postgres(programs.get());
    }
    return shared;
  }

  private static Optional<Path> find() throws IOException {
    String chosen = System.getenv().getOrDefault("POSTGRES_BIN", "");
    if (!chosen.isEmpty() || !Files.isDirectory(DEBIAN)) {
      return Optional.of(chosen).filter(text -> !text.isEmpty()).map(Path::of);
    }
    try (Stream<Path> versions = Files.list(DEBIAN)) {
      return versions
          .map(version -> version.resolve("bin"))
          .filter(bin -> Files.exists(bin.resolve("initdb")))
          .max(Comparator.naturalOrder());
    }
  }

  public int port() {
    return port;
  }

  /** Creates an empty database, and returns its URL. */
  public String newDatabase() throws SQLException {
    String name = "db" + databases.incrementAndGet();
    execute(url("postgres"), "CREATE DATABASE " + name);
    return url(name);
  }

  private String url(String database) {
    return "jdbc:postgresql://127.0.0.1:%d/%s?user=lake&sslmode=disable".formatted(port, database);
  }

  public static void execute(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public void start() throws IOException {
    run("pg_ctl", "start", "--wait", "--log=log");
  }

  public void stop() throws IOException {
    run("pg_ctl", "stop", "--wait", "--mode=fast");
  }

  private void remove() {
    try {
      stop();
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void run(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (AS_ROOT) {
      // PostgreSQL refuses to run as root.
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    command.add(programs.resolve(program).toString());
    command.add("--pgdata=data");
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }
}
