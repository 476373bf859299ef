package dev.lakeplan.distribution.assembly;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.JobDescription;
import dev.lakeplan.batch.JobHost;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.plugin.Plugins;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.ingest.input.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** Gives each task of an engine an {@link Assembly} of its own, made from the caller's settings. */
public final class AssemblyHost implements JobHost {
  private static final String SHARED_FOLDER = "shared-folder";

  // On a cluster the plugins' jars come with the job, and so count as built in.
  private static final Supplier<Plugins> PLUGINS = Suppliers.memoize(Plugins::installed);

  /** What a task needs to make an assembly like the caller's, on this machine or another. */
  public static Map<String, String> settingsFor(Settings settings, boolean sameMachine) {
    Map<String, String> sent = new HashMap<>(settings.toTaskSettings(sameMachine));
    Location warehouse = settings.warehouse().location();
    if (warehouse.isLocal() && Files.isDirectory(Path.of(warehouse.path()))) {
      sent.put(SHARED_FOLDER, warehouse.path());
    }
    return sent;
  }

  @Override
  public String withJob(
      Map<String, String> sent, JobDescription job, BiFunction<BatchJob, Workspace, String> work) {
    Map<String, String> settings = new HashMap<>(sent);
    String shared = settings.remove(SHARED_FOLDER);
    if (shared != null && !Files.isDirectory(Path.of(shared))) {
      throw new InvalidOptionsException(
          "A machine of the cluster does not see the warehouse "
              + shared
              + ". Mount it there, or use shared storage");
    }
    // DriverManager looks for drivers once in a process, which on a cluster outlives many jobs.
    ServiceLoader.load(Driver.class, AssemblyHost.class.getClassLoader()).forEach(registered -> {});
    Plugins plugins = PLUGINS.get();
    try (Assembly assembly =
        new Assembly(
            Settings.fromTaskSettings(settings, System.getenv(), plugins.storage()), plugins)) {
      return work.apply(assembly.get(JobLoaders.class).load(job), assembly.get(Workspace.class));
    }
  }

  @Override
  public boolean mayPass(RuntimeException failure) {
    return !(failure instanceof BadInputException)
        && Throwables.getCausalChain(failure).stream()
            .anyMatch(
                cause ->
                    cause instanceof IOException
                        || cause instanceof SQLException
                        || cause instanceof CommitFailedException
                        || cause instanceof CommitStateUnknownException);
  }
}
