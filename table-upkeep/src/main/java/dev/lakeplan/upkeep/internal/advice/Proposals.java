package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.internal.Shell;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.compaction.spi.Tally;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.iceberg.internal.parquet.ParquetFiles;
import dev.lakeplan.querylog.internal.ShapeStats;
import dev.lakeplan.upkeep.Advice;
import dev.lakeplan.upkeep.Advice.Cure;
import dev.lakeplan.upkeep.internal.advice.Proposal.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;

/** Turns the best design for some shapes into commands, each with its gain and its cost. */
final class Proposals {

  private final FormatTable table;
  private final TableProfile profile;
  private final ManifestOrders manifests;
  private final BatchRunner runner;
  private final long now;
  private final Map<Design, Tally> dryRuns = new HashMap<>();

  Proposals(
      FormatTable table,
      TableProfile profile,
      ManifestOrders manifests,
      BatchRunner runner,
      long now) {
    this.table = table;
    this.profile = profile;
    this.manifests = manifests;
    this.runner = runner;
    this.now = now;
  }

  Optional<Proposal> forFiles(List<CostModel> shapes, Rules rules) {
    DesignSearch search = new DesignSearch(profile, shapes, rules, now);
    Design best = search.best();
    Design indexed = search.withIndexes(Design.CURRENT);
    Tally work = best.rewrite() == null ? Tally.NONE : dryRun(best);
    Design design =
        work.removedFiles() > 0
                && search.pays(
                    indexed, best, (double) work.removedBytes(), (double) work.removedFiles())
            ? best
            : indexed;
    return mostHelped(search, Design.CURRENT, design).map(main -> proposal(search, design, main));
  }

  private Optional<CostModel> mostHelped(DesignSearch search, Design from, Design to) {
    return search.shapes().stream()
        .filter(shape -> shape.isHelped(from, to))
        .max(
            Comparator.comparingDouble(
                shape ->
                    shape.stats.scansAt(now)
                        * (shape.under(from).cost() - shape.under(to).cost())));
  }

  private Proposal proposal(DesignSearch search, Design design, CostModel main) {
    List<Step> steps = new ArrayList<>();
    Design done = design.withoutIndexes();
    Cure rewrite = design.rewrite();
    if (rewrite != null) {
      Advice advice =
          advice(
              search,
              rewrite,
              design.order(),
              design.withoutRewrite(),
              design,
              command(design),
              dryRun(design).removedBytes(),
              main);
      steps.add(new Step(advice, design.order(), request(design), null));
    }
    for (int column : design.newIndexes()) {
      double bytes = profile.columnBytes(column);
      String command = command("index", "--columns", profile.nameOf(column));
      Advice advice =
          advice(
              search,
              Cure.INDEX,
              List.of(column),
              done,
              done.withIndex(column),
              command,
              Math.round(bytes),
              main);
      steps.add(new Step(advice, List.of(column), null, null));
      done = done.withIndex(column);
    }
    return new Proposal(
        design,
        steps,
        search.sum(shape -> shape.isHelped(Design.CURRENT, design) ? 1 : 0),
        new Proposal.Forecast(main.stats.shape(), main.under(Design.CURRENT), main.under(design)));
  }

  /** The advice for the step from one design to another. */
  private Advice advice(
      DesignSearch search,
      Cure cure,
      List<Integer> columns,
      Design from,
      Design to,
      String command,
      long costBytes,
      CostModel main) {
    CostModel shape = mostHelped(search, from, to).orElse(main);
    return new Advice(
        cure,
        columns.stream().map(profile::nameOf).toList(),
        "%s where %s would each plan about %s in place of %s"
            .formatted(
                Words.count(Math.max(1, Math.round(shape.stats.scansAt(now))), "scan"),
                shape.stats.shape().text(profile.schema),
                shape.under(to).text(),
                shape.under(Design.CURRENT).text())
            .replace("where (no filter)", "without a filter"),
        command,
        Math.round(search.sum(each -> each.under(from).bytes() - each.under(to).bytes())),
        Math.round(
            search.sum(
                each ->
                    each.under(from).files()
                        + each.under(from).deleteFiles()
                        - each.under(to).files()
                        - each.under(to).deleteFiles())),
        costBytes);
  }

  /** A table's own order keeps its directions. */
  private List<String> termsOf(Design design) {
    List<SortField> own = profile.table.sortOrder().fields();
    if (own.isEmpty() || design.order().isEmpty()) {
      return design.order().stream().map(profile::nameOf).toList();
    }
    return own.stream()
        .map(
            field -> {
              boolean descending = field.direction() == SortDirection.DESC;
              boolean nullsLast = field.nullOrder() == NullOrder.NULLS_LAST;
              return profile.nameOf(field.sourceId())
                  + (descending ? " desc" : "")
                  + (nullsLast == descending ? "" : nullsLast ? " nulls last" : " nulls first");
            })
        .toList();
  }

  private CompactRequest request(Design design) {
    CompactRequest request = CompactRequest.defaults().withTargetFileBytes(design.fileBytes());
    return design.rewrite() == Cure.COMPACT
        ? request.withoutSplitting()
        : design.rewrite() == Cure.SORT
            ? request.withSortBy(termsOf(design))
            : request.withZOrder(termsOf(design));
  }

  private Tally dryRun(Design design) {
    return dryRuns.computeIfAbsent(
        design.withoutIndexes(),
        unused ->
            Compactor.run(
                    table.dataFiles(),
                    request(design).withParallelism(1).withDryRun(),
                    runner,
                    Progress.NONE)
                .compacted());
  }

  private String command(Design design) {
    List<String> options = new ArrayList<>();
    if (design.rewrite() != Cure.COMPACT) {
      options.add(design.rewrite() == Cure.SORT ? "--sort-by" : "--z-order");
      options.add(String.join(",", termsOf(design)));
    }
    if (design.fileBytes() != ParquetFiles.targetBytes(profile.table.properties())) {
      long kib = design.fileBytes() >> 10;
      options.addAll(
          List.of("--target-file-size", kib % 1024 == 0 ? kib / 1024 + "MiB" : kib + "KiB"));
    }
    return command("compact", options.toArray(String[]::new));
  }

  private String command(String verb, String... options) {
    return Stream.concat(Stream.of("lakeplan", verb, table.name()), Stream.of(options))
        .map(Shell::quoted)
        .collect(Collectors.joining(" "));
  }

  /** The order that saves the shapes most. */
  Optional<Proposal> forManifests(List<CostModel> shapes, Rules rules) {
    Map<String, Map<ShapeStats, ManifestOrders.Gain>> byOrder = new TreeMap<>();
    for (CostModel shape : shapes) {
      manifests
          .gainFor(shape.stats)
          .ifPresent(
              gain ->
                  byOrder
                      .computeIfAbsent(gain.order(), order -> new LinkedHashMap<>())
                      .put(shape.stats, gain));
    }
    return byOrder.values().stream()
        .map(this::manifestProposal)
        .filter(
            order ->
                gainOf(order)
                    >= rules.gainOverCost()
                        * new ScanReads(manifests.count(), (double) manifests.bytes(), 0).cost())
        .max(Comparator.comparingDouble(Proposals::gainOf));
  }

  private static double gainOf(Proposal order) {
    Advice advice = order.advice().get(0);
    return new ScanReads((double) advice.savedFiles(), (double) advice.savedBytes(), 0).cost();
  }

  private Proposal manifestProposal(Map<ShapeStats, ManifestOrders.Gain> gains) {
    double scans = 0;
    double bytes = 0;
    double files = 0;
    for (Map.Entry<ShapeStats, ManifestOrders.Gain> each : gains.entrySet()) {
      double weight = each.getKey().scansAt(now);
      scans += weight;
      bytes += weight * each.getValue().savedBytes();
      files += weight * (each.getValue().opened() - each.getValue().openedAfter());
    }
    ManifestOrders.Gain first = gains.values().iterator().next();
    String column = profile.nameOf(first.column());
    Advice advice =
        new Advice(
            Cure.MANIFEST_ORDER,
            List.of(column),
            "Planning a scan by %s opens %s of %s, and could open about %s"
                .formatted(
                    column,
                    Words.number(Math.round(first.opened())),
                    Words.count(manifests.count(), "manifest"),
                    Words.number(Math.round(first.openedAfter()))),
            command("compact-manifests", "--order", first.order()),
            Math.round(bytes),
            Math.round(files),
            manifests.bytes());
    return new Proposal(
        Design.CURRENT,
        List.of(new Step(advice, List.of(first.column()), null, first.order())),
        scans,
        null);
  }
}
