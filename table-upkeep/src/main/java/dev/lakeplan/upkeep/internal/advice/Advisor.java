package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.iceberg.internal.QueriedTable;
import dev.lakeplan.querylog.internal.Shape;
import dev.lakeplan.querylog.internal.ShapeStats;
import dev.lakeplan.querylog.internal.Sums;
import dev.lakeplan.querylog.internal.Workload;
import dev.lakeplan.upkeep.Advice;
import dev.lakeplan.upkeep.QueryReport;
import dev.lakeplan.upkeep.QueryShape;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what would make a table's recorded scans cheaper. It changes nothing, and serves one thread.
 *
 * <p>A {@link TableProfile} shows how the table lies, and a {@link CostModel} for each shape
 * estimates what its scans would read under another {@link Design}. A table has only one order, so
 * {@link DesignSearch} judges each design by all shapes together. {@link Proposals} then prices the
 * best one by the compactor's own dry run, and puts it into words.
 */
public final class Advisor {

  /** Only so many shapes are judged, since each column that they look up costs a sample. */
  private static final int MOST_SHAPES = 50;

  private final String name;
  private final Workload workload;
  private final long now;
  private final TableProfile profile;
  private final List<CostModel> shapes;
  private final ManifestOrders manifests;
  private final Proposals proposals;

  /**
   * Reads a sample of the manifests of a table that is a {@link QueriedTable}.
   *
   * @param indexCatchesUp whether upkeep is about to index the files that the value index lacks
   */
  public Advisor(
      FormatTable table, Workload workload, BatchRunner runner, boolean indexCatchesUp, long now) {
    List<ShapeStats> judged = workload.shapes().stream().limit(MOST_SHAPES).toList();
    this.name = table.name();
    this.workload = workload;
    this.now = now;
    this.profile =
        new TableProfile(
            (QueriedTable) table,
            judged.stream()
                .flatMap(each -> each.shape().tests())
                .map(Shape::column)
                .collect(Collectors.toSet()));
    if (indexCatchesUp) {
      profile.trustIndex();
    }
    this.shapes = judged.stream().map(each -> new CostModel(profile, each)).toList();
    this.manifests = new ManifestOrders(profile);
    this.proposals = new Proposals(table, profile, manifests, runner, now);
  }

  /** See {@link TableProfile#sortMarks}. */
  public Set<String> sortMarks() {
    return profile.sortMarks();
  }

  /** The best change to the data files and the value index. */
  public Optional<Proposal> forFiles(Rules rules) {
    return proposals.forFiles(shapes, rules);
  }

  /** The best order of the manifests. */
  public Optional<Proposal> forManifests(Rules rules) {
    return proposals.forManifests(shapes, rules);
  }

  /** Both, unless a rewrite would replace the manifests anyway. */
  public List<Advice> advice(Rules rules) {
    return adviceOf(forFiles(rules), forManifests(rules));
  }

  private static List<Advice> adviceOf(Optional<Proposal> files, Optional<Proposal> order) {
    boolean rewrites = files.filter(proposal -> proposal.design().rewrite() != null).isPresent();
    return Stream.concat(files.stream(), order.filter(unused -> !rewrites).stream())
        .flatMap(proposal -> proposal.advice().stream())
        .toList();
  }

  /** Every shape, with its cause and its cure. */
  public QueryReport report(Rules rules) {
    Optional<Proposal> best = forFiles(rules);
    return new QueryReport(
        name,
        Math.round(profile.files),
        Math.round(profile.bytes),
        Stream.concat(
                shapes.stream().map(shape -> judge(shape, best, rules)),
                workload.shapes().stream()
                    .skip(MOST_SHAPES)
                    .map(
                        stats ->
                            row(
                                stats,
                                null,
                                "It is not judged, since " + MOST_SHAPES + " others read more.",
                                List.of())))
            .toList(),
        adviceOf(best, forManifests(rules)));
  }

  private QueryShape judge(CostModel shape, Optional<Proposal> best, Rules rules) {
    Optional<Proposal> shared =
        best.filter(proposal -> shape.isHelped(Design.CURRENT, proposal.design()));
    Optional<Proposal> cure = shared.or(() -> proposals.forFiles(List.of(shape), rules));
    Optional<Proposal> order = proposals.forManifests(List.of(shape), rules);
    String cause =
        new Causes(profile, shape).describe()
            + order.map(proposal -> " " + proposal.advice().get(0).reason() + ".").orElse("")
            + (shared.isEmpty() && cure.isPresent()
                ? " What would help it would cost other queries more, or gain less than other advice."
                : "");
    Optional<Design> needed = cure.map(proposal -> neededBy(shape, proposal.design()));
    List<Advice> advice =
        Stream.concat(
                cure.stream()
                    .flatMap(proposal -> proposal.steps().stream())
                    .filter(step -> isPartOf(needed.orElseThrow(), step)),
                order.filter(unused -> needed.map(Design::rewrite).isEmpty()).stream()
                    .flatMap(proposal -> proposal.steps().stream()))
            .map(Proposal.Step::advice)
            .toList();
    return row(
        shape.stats, needed.map(design -> shape.under(design).shown()).orElse(null), cause, advice);
  }

  /** A design without the steps that are there for other shapes. */
  private static Design neededBy(CostModel shape, Design design) {
    List<Integer> lookedUp =
        shape
            .stats
            .shape()
            .tests()
            .filter(test -> test.op().isLookup())
            .map(Shape::column)
            .toList();
    Design needed =
        new Design(
            design.rewrite(),
            design.order(),
            design.fileBytes(),
            design.newIndexes().stream().filter(lookedUp::contains).toList());
    Design indexes = needed.withoutRewrite();
    return shape.isHelped(Design.CURRENT, indexes) && !shape.isHelped(indexes, needed)
        ? indexes
        : needed;
  }

  private static boolean isPartOf(Design design, Proposal.Step step) {
    return step.compaction() == null
        ? design.newIndexes().containsAll(step.columns())
        : design.rewrite() != null;
  }

  private QueryShape row(
      ShapeStats stats, QueryShape.@Nullable Reads expected, String cause, List<Advice> advice) {
    Sums total = stats.total();
    double weight = total.weightAt(now);
    Map<String, Long> callers = new LinkedHashMap<>();
    stats.callers().entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .forEach(caller -> callers.put(caller.getKey(), Math.round(caller.getValue() * weight)));
    return new QueryShape(
        stats.shape().text(profile.schema),
        Math.round(total.scans() * weight),
        Math.round(total.reported() * weight),
        total.toMs(),
        callers,
        Math.round(total.nanos() * weight / 1_000),
        Math.round(total.filesConsidered() * weight),
        Math.round(total.filesPlanned() * weight),
        Math.round(total.bytesConsidered() * weight),
        Math.round(total.bytesPlanned() * weight),
        ScanReads.of(stats.recent()).shown(),
        expected,
        cause,
        List.copyOf(advice));
  }
}
