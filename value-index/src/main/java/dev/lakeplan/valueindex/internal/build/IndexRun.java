package dev.lakeplan.valueindex.internal.build;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.iceberg.internal.SupportedTables;
import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.internal.store.Part;
import dev.lakeplan.valueindex.internal.store.PartFolder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * One run of the builder: it saves the choice of columns, takes stock of the parts, finds the files
 * that they lack, has sub-tasks index those, and merges.
 */
public final class IndexRun {
  /**
   * What a run is asked to do.
   *
   * @param full whether to trust no ledger, and to merge all parts
   * @param onlySnapshot the snapshot whose own files alone are indexed, or null for all current
   *     ones
   */
  public record Options(
      List<String> add,
      List<String> drop,
      int parallelism,
      boolean dryRun,
      boolean full,
      @Nullable Long onlySnapshot) {}

  /** A damaged part, or a manifest that has expired, makes a run start again. */
  private static final int MAX_ATTEMPTS = 3;

  private final Table table;
  private final Options options;
  private final BatchRunner runner;
  private final Progress progress;
  private final Set<String> warnings = new LinkedHashSet<>();
  private long indexedFiles;
  private long indexedBytes;

  public IndexRun(Table table, Options options, BatchRunner runner, Progress progress) {
    this.table = table;
    this.options = options;
    this.runner = runner;
    this.progress = progress;
  }

  static TableMetadata metadataOf(Table table) {
    return ((HasTableOperations) table).operations().current();
  }

  /** Takes all steps. */
  public IndexReport run() {
    SupportedTables.check(table, table.name());
    Choice choice = Choice.of(metadataOf(table), options.add(), options.drop());
    if (!options.dryRun()) {
      choice.save(table);
    }
    Choice unsaved = options.dryRun() ? choice : new Choice(Map.of(), Map.of());
    boolean trustsLedger = !options.full();
    for (int attempt = 1; ; attempt++) {
      try {
        List<IndexReport.Column> columns = update(unsaved, trustsLedger);
        return new IndexReport(
            table.name(),
            options.dryRun(),
            indexedFiles,
            indexedBytes,
            columns,
            List.copyOf(choice.dropped().values()),
            List.copyOf(warnings));
      } catch (NotFoundException | PartBlocks.DamagedPartException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
        trustsLedger &= e instanceof NotFoundException;
      }
    }
  }

  private List<IndexReport.Column> update(Choice unsaved, boolean trustsLedger) {
    PartFolder folder = PartFolder.of(metadataOf(table), table.io());
    Ledger ledger = trustsLedger ? Ledger.read(folder) : Ledger.EMPTY;
    PartStock stock = new PartStock(folder, ledger, warnings::add);
    stock.refresh();
    if (!options.dryRun()) {
      // After the listing, so that no part is newer than the choice that it is judged by.
      table.refresh();
    }
    TableMetadata metadata = metadataOf(table);
    List<Types.NestedField> columns = unsaved.columnsOf(metadata);
    Set<Part> useless = new HashSet<>(stock.all());
    List<Backlog.Known> known = new ArrayList<>();
    for (Types.NestedField column : columns) {
      List<Part> parts = stock.of(column, metadata);
      parts.forEach(useless::remove);
      known.add(
          new Backlog.Known(column.fieldId(), parts, ledger.coveredBy(column.fieldId(), parts)));
    }
    useless.forEach(part -> stock.retire(part.file().name()));
    Backlog backlog = survey(metadata, known);
    indexedBytes = backlog.work().stream().mapToLong(IndexJob.Work::bytes).sum();
    if (options.dryRun()) {
      indexedFiles = backlog.pendingFiles();
    } else {
      build(metadata, backlog, stock);
      stock.publish();
      Map<Integer, Map<Long, Integer>> covered = new HashMap<>();
      for (Types.NestedField column : columns) {
        new PartMerger(table, folder, stock, progress).tidy(column, options.full());
        covered.put(column.fieldId(), backlog.coveredManifests(column.fieldId()));
      }
      new Ledger(stock.times(), stock.hasLostParts() ? Map.of() : covered).write(folder);
    }
    return columns.stream().map(column -> describe(column, metadata, backlog, stock)).toList();
  }

  private Backlog survey(TableMetadata metadata, List<Backlog.Known> columns) {
    Backlog backlog = new Backlog(columns);
    Long only = options.onlySnapshot();
    Snapshot snapshot = only == null ? metadata.currentSnapshot() : metadata.snapshot(only);
    if (snapshot == null || columns.isEmpty()) {
      return backlog;
    }
    List<ListedManifest> unknown =
        ManifestReader.manifestsOf(snapshot, table.io()).stream()
            .filter(manifest -> !backlog.addIfKnown(manifest))
            .filter(manifest -> only == null || manifest.snapshotId() == only)
            .toList();
    AtomicInteger done = new AtomicInteger();
    Workers.forEach(
        unknown,
        Cores.available(),
        () -> {
          ManifestReader reader = new ManifestReader(metadata, table.io());
          return manifest -> {
            backlog.add(
                manifest, reader.read(manifest), file -> only == null || file.snapshotId() == only);
            progress.report("Reading manifests", done.incrementAndGet(), unknown.size());
          };
        });
    return backlog;
  }

  private void build(TableMetadata metadata, Backlog backlog, PartStock stock) {
    long pending = backlog.pendingFiles();
    if (pending == 0) {
      return;
    }
    IndexJob.Spec spec =
        new IndexJob.Spec(table.name(), metadata.currentSchemaId(), backlog.work());
    List<IndexJob.Report> reports =
        runner
            .run(
                new IndexJob(table, spec),
                (int) Math.min(options.parallelism(), pending),
                files -> progress.report("Indexing files", files, pending))
            .stream()
            .map(json -> IndexJob.parse(json, IndexJob.Report.class))
            .toList();
    for (IndexJob.Report report : reports) {
      report.parts().forEach(stock::trust);
      warnings.addAll(report.warnings());
      indexedFiles += report.files();
    }
    backlog.settle(reports);
  }

  private static IndexReport.Column describe(
      Types.NestedField column, TableMetadata metadata, Backlog backlog, PartStock stock) {
    List<Part> parts = stock.of(column, metadata);
    return new IndexReport.Column(
        metadata.schema().findColumnName(column.fieldId()),
        backlog.coveredFiles(column.fieldId()),
        backlog.files(column.fieldId()),
        parts.stream().mapToLong(Part::postings).sum(),
        parts.stream().mapToLong(part -> part.file().size()).sum(),
        parts.size());
  }
}
