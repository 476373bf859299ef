package dev.lakeplan.catalog;

import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.internal.engine.EnginePlanner;
import dev.lakeplan.planner.core.internal.engine.Exchange;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.scan.PruningTotals;
import dev.lakeplan.shards.ShardSchemes;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import dev.lakeplan.shards.spi.ShardScheme;
import dev.lakeplan.valueindex.ValueIndex;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Plans in this process, through each table's own {@code FileIO}.
 *
 * <p>Flink opens and closes a catalog for each use, and Spark has one for each session. So the
 * index belongs to the process, and catalogs with the same limits share it. Its threads end when
 * they are idle.
 */
final class EmbeddedPlanner implements Planner {
  /** Where the index lives, and how large it may be. */
  record Limits(long memoryBytes, Path folder, long folderBytes) {}

  private static final Map<Limits, EnginePlanner> SHARED = new ConcurrentHashMap<>();

  private final Limits limits;
  private final EngineLog log;

  /** The locations of the tables that this catalog's storage credentials have been seen to read. */
  private final Set<String> readable = ConcurrentHashMap.newKeySet();

  EmbeddedPlanner(Limits limits, EngineLog log) {
    this.limits = limits;
    this.log = log;
  }

  @Override
  public byte[] plan(TableIdentifier name, Table table, byte[] request) {
    checkReadable(table);
    return bytesOf(shared().plan(table, request, log.startPlan(table)));
  }

  PruningReport explain(Table table, ScanRequest request) {
    if (table.currentSnapshot() != null) {
      checkReadable(table);
    }
    return shared().explain(table, request);
  }

  /** Otherwise the shared index would show paths and bounds to a catalog that storage refuses. */
  private void checkReadable(Table table) {
    if (readable.contains(table.location())) {
      return;
    }
    Snapshot snapshot =
        Objects.requireNonNullElseGet(
            table.currentSnapshot(), () -> table.snapshots().iterator().next());
    // An old writer of version 1 may have named the manifests in the snapshot itself.
    String file =
        Objects.requireNonNullElseGet(
            snapshot.manifestListLocation(), () -> snapshot.allManifests(table.io()).get(0).path());
    try (InputStream in = table.io().newInputFile(file).newStream()) {
      in.read();
      readable.add(table.location());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public byte[] page(TableIdentifier name, Table table, byte[] request) {
    return bytesOf(shared().page(table, request));
  }

  private EnginePlanner shared() {
    return SHARED.computeIfAbsent(limits, EmbeddedPlanner::create);
  }

  private static EnginePlanner create(Limits limits) {
    ShardSchemes schemes =
        new ShardSchemes(ServiceLoader.load(ShardScheme.class, ShardScheme.class.getClassLoader()));
    return new EnginePlanner(
        new ManifestIndex(limits.memoryBytes(), Optional.of(limits.folder()), limits.folderBytes()),
        List.of(new ShardedFiles(schemes).asStage(), ValueIndex.stage()),
        new PruningTotals());
  }

  private static byte[] bytesOf(Exchange.Answer answer) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      answer.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
