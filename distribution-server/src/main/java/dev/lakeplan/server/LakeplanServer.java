package dev.lakeplan.server;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.config.Exposure;
import dev.lakeplan.distribution.config.InvalidSettingsException;
import dev.lakeplan.distribution.config.Operations;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.plugin.Plugins;
import dev.lakeplan.distribution.rest.Readiness;
import dev.lakeplan.distribution.server.HttpServer;
import dev.lakeplan.distribution.warm.IndexKeeper;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.upkeep.internal.UpkeepService;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import java.net.URI;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The server that {@code lakeplan serve} runs, inside your own program. It is thread-safe. It logs
 * through SLF4J, and registers no shutdown hook.
 *
 * <pre>{@code
 * try (LakeplanServer server = LakeplanServer.start(Map.of("warehouse", "lake", "port", "0"))) {
 *   System.out.println(server.uri());
 * }
 * }</pre>
 */
public final class LakeplanServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LakeplanServer.class);

  record Parts(
      HttpServer http,
      IndexKeeper keeper,
      UpkeepService upkeep,
      Readiness readiness,
      Operations operations,
      Provider<Warehouse> warehouse) {
    @Inject
    Parts {}
  }

  private final Assembly assembly;
  private final Parts parts;
  private boolean serving;

  /**
   * Opens the catalog, but takes no request until {@link #start()} is called.
   *
   * @throws InvalidSettingsException if the server would be open to a network without
   *     authentication, and the settings do not allow that
   */
  public LakeplanServer(Settings settings, Plugins plugins) {
    Exposure.check(settings).forEach(LOG::warn);
    this.assembly = new Assembly(settings, plugins);
    try {
      this.parts = assembly.get(Parts.class);
    } catch (RuntimeException e) {
      assembly.close();
      throw e;
    }
  }

  /**
   * Starts a server with the storage backends that are on the class path.
   *
   * @param settings by the names that they have in a properties file. No variable is read.
   * @return the running server, which the caller closes
   * @throws InvalidSettingsException with every mistake in the settings
   */
  public static LakeplanServer start(Map<String, String> settings) {
    Plugins plugins = Plugins.installed();
    LakeplanServer server = new LakeplanServer(Settings.of(settings, plugins.storage()), plugins);
    try {
      server.start();
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
    return server;
  }

  /** Begins to take requests, and to keep the chosen tables indexed and tidy. Call it once. */
  public synchronized void start() {
    parts.http().start();
    serving = true;
    parts.keeper().start();
    parts.upkeep().start();
  }

  /** The address that clients use, with the real port, once the server has started. */
  public URI uri() {
    return parts.http().uri();
  }

  /** The catalog that is served, for your program's own use. It is closed with the server. */
  public Warehouse warehouse() {
    return parts.warehouse().get();
  }

  /**
   * Waits until another thread has closed the server.
   *
   * @throws InterruptedException if this thread is interrupted meanwhile
   */
  public void join() throws InterruptedException {
    parts.http().join();
  }

  /**
   * Reports that the server is not ready, serves on for the {@code drain-delay}, lets running
   * requests finish, and closes the catalog. A second call does nothing.
   */
  @Override
  public synchronized void close() {
    if (serving) {
      serving = false;
      parts.readiness().drain();
      Uninterruptibles.sleepUninterruptibly(parts.operations().drainDelay());
      parts.http().close();
    }
    // It may have opened the catalog after it was made, and so would be closed too late.
    parts.upkeep().close();
    assembly.close();
  }
}
