package dev.lakeplan.manifestsort;

import dev.lakeplan.batch.SortKeys;
import dev.lakeplan.manifestsort.spi.Entries;
import dev.lakeplan.manifestsort.spi.KeyField;
import dev.lakeplan.manifestsort.spi.Manifest;
import dev.lakeplan.manifestsort.spi.ManifestSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes an {@link Inspection}. */
final class Inspector {
  private final ManifestScan scan;
  private final ManifestSnapshot table;
  private final OrderRegistry orders;
  private final LongAdder files = new LongAdder();
  private final LongAdder bytes = new LongAdder();
  private final SmallFiles smallFiles;
  private final LongAdder deleteFiles = new LongAdder();
  private final List<AxisSample> samples;
  private final List<Manifest> data;

  Inspector(ManifestScan scan, OrderRegistry orders) {
    this.scan = scan;
    this.table = scan.table();
    this.orders = orders;
    this.smallFiles = new SmallFiles(table.targetFileBytes());
    this.data =
        table.manifests().stream().filter(manifest -> manifest.group().holdsData()).toList();
    this.samples =
        Stream.of(table.layout().partitions(), table.layout().buckets())
            .map(this::sharedFields)
            .filter(fields -> !fields.isEmpty())
            .map(AxisSample::new)
            .toList();
  }

  /** The first of the fields that files have, and those that the same files have too. */
  private List<KeyField> sharedFields(List<KeyField> fields) {
    for (KeyField field : fields) {
      for (Manifest manifest : data) {
        if (manifest.group().fields().contains(field)) {
          return fields.stream().filter(manifest.group().fields()::contains).toList();
        }
      }
    }
    return List.of();
  }

  Inspection inspect() {
    PassOptions options = PassOptions.of(table, Map.of(PassOptions.FORCE, "false"));
    Map<Manifest.Group, List<Span>> groups = scan.spans(orders.resolve(options.order(), table));
    scan.forEach("Reading manifests", table.manifests(), () -> this::count);
    List<Manifest> drawn = inDrawingOrder();
    List<Inspection.Axis> axes = samples.stream().map(sample -> sample.axis(drawn)).toList();
    List<Inspection.Advice> advice = new ArrayList<>();
    int untidy = new ManifestPicker(options).pick(groups).manifests().size();
    if (untidy > 0) {
      advice.add(
          new Inspection.Advice(
              "An ordinary pass would rewrite " + untidy + " of the manifests", Optional.empty()));
    }
    for (int i = 0; i < axes.size(); i++) {
      adviceFor(axes.get(i), samples.get(i).size()).ifPresent(advice::add);
    }
    return new Inspection(
        table.tableName(),
        new Inspection.Files(files.sum(), bytes.sum(), smallFiles.count(), table.targetFileBytes()),
        deleteFiles.sum(),
        options.order(),
        ManifestCompactor.stateOf(groups, options),
        axes,
        advice);
  }

  private void count(Manifest manifest, Entries entries) {
    if (!manifest.group().holdsData()) {
      deleteFiles.add(entries.size());
      return;
    }
    for (int entry : IntStream.range(0, entries.size()).filter(entries::isLive).toArray()) {
      files.increment();
      bytes.add(entries.fileBytes(entry));
    }
    smallFiles.add(manifest, entries);
    samples.forEach(sample -> sample.add(manifest, entries));
  }

  /** By the built-in order that they follow best, so that a sorted table is drawn as stairs. */
  private List<Manifest> inDrawingOrder() {
    List<KeyField> partitions = table.layout().partitions();
    List<KeyField> buckets = table.layout().buckets();
    return Stream.of(List.of(partitions, buckets), List.of(buckets, partitions))
        .map(parts -> new SortKey(parts.stream().flatMap(List::stream).toList()))
        .map(
            key ->
                data.stream()
                    .map(
                        manifest ->
                            key.listedSpan(manifest)
                                .orElseGet(() -> new Span(manifest, new byte[0], SortKeys.last())))
                    .toList())
        .min(Comparator.comparingInt(spans -> Span.runsOf(spans).size()))
        .orElseThrow()
        .stream()
        .sorted(Span.ORDER)
        .map(Span::manifest)
        .toList();
  }

  /** Advises sorting where it would halve the bytes that a query reads. */
  private Optional<Inspection.Advice> adviceFor(Inspection.Axis axis, int values) {
    double oneManifest =
        (double) table.targetManifestBytes() / data.stream().mapToLong(Manifest::bytes).sum();
    double whenSorted = 1.0 / Math.max(1, values) + oneManifest;
    if (axis.shareOpened() < 2 * whenSorted) {
      return Optional.empty();
    }
    String what = axis.kind() == KeyField.Kind.BUCKET ? "bucket" : "partition";
    return Optional.of(
        new Inspection.Advice(
            String.format(
                Locale.ROOT,
                "If queries ask for one %s, they could open about %.0f%% of the manifests",
                what,
                Math.max(1, whenSorted * 100)),
            Optional.of(what + "-first")));
  }
}
