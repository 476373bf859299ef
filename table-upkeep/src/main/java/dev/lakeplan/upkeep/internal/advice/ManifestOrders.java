package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.querylog.internal.Shape;
import dev.lakeplan.querylog.internal.ShapeStats;
import dev.lakeplan.querylog.internal.Sums;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** Finds the shapes that ask for few partitions, and yet open many manifests. */
final class ManifestOrders {

  private static final int FEWEST_MANIFESTS = 10;

  /**
   * What sorting the manifests by one partition field would do for one scan.
   *
   * @param order the order, as {@code compact-manifests} takes it
   */
  record Gain(int column, String order, double opened, double openedAfter, double savedBytes) {}

  private final TableProfile table;

  ManifestOrders(TableProfile table) {
    this.table = table;
  }

  /** The snapshot keeps the list once it is read. */
  private List<ManifestFile> manifests() {
    Snapshot snapshot = table.table.currentSnapshot();
    return snapshot == null ? List.of() : snapshot.dataManifests(table.table.io());
  }

  int count() {
    return manifests().size();
  }

  long bytes() {
    return manifests().stream().mapToLong(ManifestFile::length).sum();
  }

  Optional<Gain> gainFor(ShapeStats stats) {
    Shape shape = stats.shape();
    return (shape.op() == Shape.Op.AND ? shape.parts() : List.of(shape))
        .stream()
            .filter(test -> test.op().isLookup() || test.op().isRange())
            .flatMap(
                test ->
                    table
                        .partitionFieldOf(test.column())
                        .filter(field -> test.op().isLookup() || field.transform().preservesOrder())
                        .stream())
            .flatMap(field -> gainBy(field, stats.recent()).stream())
            .max(Comparator.comparingDouble(Gain::savedBytes));
  }

  private Optional<Gain> gainBy(PartitionField field, Sums recent) {
    int place = table.table.spec().fields().indexOf(field);
    boolean isBucket = field.transform().toString().startsWith("bucket");
    String order =
        isBucket
            ? "bucket-first"
            : place == 0 ? "partition-first" : "column:" + table.nameOf(field.sourceId());
    Map<String, String> properties = table.table.properties();
    boolean sorts = Boolean.parseBoolean(properties.get("manifest-sort.enabled"));
    String chosen =
        properties.getOrDefault("manifest-sort.order", sorts ? "partition-first" : order);
    if (recent.manifestsOpened() / recent.scans() < FEWEST_MANIFESTS || !chosen.equals(order)) {
      return Optional.empty();
    }
    double share = recent.filesPlanned() / Math.max(1, recent.filesConsidered());
    double opened =
        Math.min(
            recent.manifestsOpened() / recent.scans(),
            count() * Math.min(1, spreadOf(field, place) + share));
    double sorted =
        Math.ceil(
            (double) bytes()
                / PropertyUtil.propertyAsLong(
                    table.table.properties(),
                    TableProperties.MANIFEST_TARGET_SIZE_BYTES,
                    TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT));
    double after = Math.min(sorted, 1 + share * sorted);
    return Math.round(opened) >= FEWEST_MANIFESTS && after * 2 <= opened
        ? Optional.of(
            new Gain(
                field.sourceId(),
                order,
                opened,
                after,
                bytes() * (opened / count() - after / sorted)))
        : Optional.empty();
  }

  private double spreadOf(PartitionField field, int place) {
    Overlap overlap = new Overlap(table.table.spec().partitionType().fieldType(field.name()));
    for (ManifestFile manifest : manifests()) {
      if (manifest.partitionSpecId() == table.table.spec().specId()
          && manifest.partitions() != null) {
        ManifestFile.PartitionFieldSummary range = manifest.partitions().get(place);
        overlap.add(range.lowerBound(), range.upperBound());
      } else {
        overlap.add(null, null);
      }
    }
    return overlap.spread();
  }
}
