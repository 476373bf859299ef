package dev.lakeplan.planner.core.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.column.ValueOrder;
import dev.lakeplan.planner.core.internal.filter.PartitionRangePruning;
import dev.lakeplan.planner.core.internal.index.Entries;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.Partitions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The partitions of some delete files, which is where their data files should be. */
final class DeletePartitions {
  private record Field(int specId, int place) {}

  private final Scan scan;
  private final Set<List<Object>> partitions = new HashSet<>();
  private final Map<Field, NavigableSet<byte[]>> values = new HashMap<>();

  /** The fields with a value that a manifest's range leaves out, such as null. */
  private final Set<Field> unranged = new HashSet<>();

  private final Set<Integer> specIds = new HashSet<>();
  private boolean everywhere;

  DeletePartitions(Scan scan) {
    this.scan = scan;
  }

  void add(IndexedManifest deletes, int entry) {
    PartitionSpec spec = scan.specOf(deletes.manifest());
    specIds.add(spec.specId());
    everywhere |=
        spec.isUnpartitioned()
            && deletes.file(entry, new FileRow()).content() == FileContent.EQUALITY_DELETES;
    Partitions tuples = deletes.partitions(spec);
    int tuple = deletes.entries().partition(entry);
    if (!partitions.add(tuples.identity(spec, tuple))) {
      return;
    }
    for (int place = 0; place < spec.fields().size(); place++) {
      Field field = new Field(spec.specId(), place);
      byte[] value = tuples.value(spec.fields().get(place).fieldId(), tuple);
      ValueOrder order = value == null ? null : orderOf(spec, place);
      if (value == null || order == null || !order.accepts(value, 0, value.length)) {
        unranged.add(field);
      } else {
        values.computeIfAbsent(field, same -> new TreeSet<>(order::compare)).add(value);
      }
    }
  }

  /** Null for a field of a dropped column or an unknown transform, and for one that may be NaN. */
  private static @Nullable ValueOrder orderOf(PartitionSpec spec, int place) {
    Type type = spec.partitionType().fields().get(place).type();
    boolean isKnown =
        type.typeId() != Type.TypeID.UNKNOWN
            && !(spec.fields().get(place).transform() instanceof UnknownTransform);
    return isKnown && ValueOrder.of(type) != ValueOrder.FLOATING ? ValueOrder.of(type) : null;
  }

  boolean isEmpty() {
    return partitions.isEmpty();
  }

  /** Whether the list leaves room for one of the partitions in a data manifest. */
  boolean mayBeIn(Manifest data) {
    PartitionSpec spec = scan.specOf(data);
    if (everywhere) {
      return true;
    }
    if (!specIds.contains(spec.specId())) {
      return false;
    }
    for (int place = 0; place < spec.fields().size(); place++) {
      Field field = new Field(spec.specId(), place);
      if (!unranged.contains(field)
          && !PartitionRangePruning.mayHoldAny(
              data.listed(),
              place,
              requireNonNull(orderOf(spec, place)),
              requireNonNull(values.get(field)))) {
        return false;
      }
    }
    return true;
  }

  /** The entries of a data manifest that lie in the partitions. */
  long[] entriesOf(IndexedManifest data) {
    Entries entries = data.entries();
    if (everywhere) {
      return Bits.all(entries.size());
    }
    if (!mayBeIn(data.manifest())) {
      return Bits.none(entries.size());
    }
    PartitionSpec spec = scan.specOf(data.manifest());
    Partitions tuples = data.partitions(spec);
    long[] wanted =
        Bits.matching(tuples.size(), tuple -> partitions.contains(tuples.identity(spec, tuple)));
    return Bits.matching(entries.size(), entry -> Bits.get(wanted, entries.partition(entry)));
  }

  /** All other entries of a data manifest. */
  long[] otherEntriesOf(IndexedManifest data) {
    long[] entries = Bits.all(data.entries().size());
    Bits.andNot(entries, entriesOf(data));
    return entries;
  }
}
