package dev.lakeplan.planner.core.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.expressions.UnboundTransform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ContentFileUtil;

/** Counts the cases that a run has really checked, so that it cannot pass by checking nothing. */
final class Coverage {
  enum Case {
    TIME_TRAVEL_BY_OLD_SCHEMA,
    OLD_SNAPSHOT_BY_NEW_SCHEMA,
    INCREMENTAL,
    CASE_INSENSITIVE,
    NESTED_FIELD,
    TRANSFORM_TERM,
    LONG_IN_LIST,
    LARGE_MANIFEST,
    PROMOTED_COLUMN,
    STATISTICS,
    ROW_ID,
    NULL_PARTITION_VALUE,
    DROPPED_SOURCE_COLUMN,
    DELETE_BY_REFERENCE,
    DELETE_BY_PATH_BOUNDS,
    DELETE_BY_PARTITION,
    GLOBAL_EQUALITY_DELETE,
    PARTITIONED_EQUALITY_DELETE,
    VECTOR_IN_SHARED_PUFFIN_FILE,
    PARTLY_FOLDED_RESIDUAL,
    GUARDED_RESIDUAL,
    PLAN_TASK_FETCHED,
    REPLAYED,
    CUT_SHORT_BY_MIN_ROWS,
    MISPROJECTED_BY_ICEBERG,
    INVERTED_UUID_BOUNDS,
    TWO_READINGS_OF_A_LITERAL,
    AMBIGUOUS_NANOS_REFUSED,
    ROW_LINEAGE_REFUSED
  }

  private final Set<String> missing = new TreeSet<>();

  Coverage() {
    Stream.of(Case.values()).forEach(value -> missing.add(value.name()));
    Stream.of(
            "BOOLEAN INTEGER LONG FLOAT DOUBLE DATE TIME TIMESTAMP TIMESTAMP_NANO STRING UUID FIXED BINARY DECIMAL UNKNOWN STRUCT"
                .split(" "))
        .forEach(type -> missing.add("filter on " + type));
    Stream.of(
            "IS_NULL NOT_NULL IS_NAN NOT_NAN LT LT_EQ GT GT_EQ EQ NOT_EQ IN NOT_IN STARTS_WITH NOT_STARTS_WITH"
                .split(" "))
        .forEach(op -> missing.add("filter by " + op));
    Stream.of("identity bucket truncate year month day hour void".split(" "))
        .forEach(transform -> missing.add("partition by " + transform));
  }

  void saw(Case seen) {
    missing.remove(seen.name());
  }

  void sawIf(boolean happened, Case seen) {
    if (happened) {
      saw(seen);
    }
  }

  /** Notes a scan that kept some files and pruned others. Only such a scan tests its filter. */
  void sawSelective(Table table, Scan scan) {
    boolean schemaChanged = scan.snapshot().schemaId() != table.schema().schemaId();
    if (scan.kind() == Scan.Kind.AT_SNAPSHOT && schemaChanged) {
      saw(
          scan.useSnapshotSchema()
              ? Case.TIME_TRAVEL_BY_OLD_SCHEMA
              : Case.OLD_SNAPSHOT_BY_NEW_SCHEMA);
    }
    sawIf(scan.kind() == Scan.Kind.INCREMENTAL, Case.INCREMENTAL);
    sawIf(!scan.caseSensitive(), Case.CASE_INSENSITIVE);
    sawIf(
        scan.kind() != Scan.Kind.INCREMENTAL
            && scan.snapshot().dataManifests(table.io()).stream()
                .anyMatch(
                    manifest -> manifest.addedFilesCount() + manifest.existingFilesCount() > 128),
        Case.LARGE_MANIFEST);
    for (UnboundPredicate<?> predicate : Predicates.in(scan.filter().meant())) {
      Column column = Column.named(predicate.ref().name(), scan.schema());
      Type original = table.schemas().get(0).findType(column.id());
      missing.remove("filter on " + column.type().typeId());
      missing.remove("filter by " + predicate.op());
      sawIf(column.name().contains("."), Case.NESTED_FIELD);
      sawIf(predicate.term() instanceof UnboundTransform, Case.TRANSFORM_TERM);
      sawIf(Predicates.literalsOf(predicate).size() > 200, Case.LONG_IN_LIST);
      sawIf(original != null && original.typeId() != column.type().typeId(), Case.PROMOTED_COLUMN);
    }
  }

  void sawTask(Received task, PartitionSpec spec) {
    DataFile file = task.file();
    sawIf(file.firstRowId() != null && file.firstRowId() > 0, Case.ROW_ID);
    sawIf(file.lowerBounds() != null && !file.lowerBounds().isEmpty(), Case.STATISTICS);
    for (int pos = 0; pos < spec.fields().size(); pos++) {
      PartitionField field = spec.fields().get(pos);
      missing.remove("partition by " + field.transform().toString().split("\\[")[0]);
      if (spec.schema().findField(field.sourceId()) == null) {
        saw(Case.DROPPED_SOURCE_COLUMN);
      } else if (!field.transform().isVoid()) {
        sawIf(file.partition().get(pos, Object.class) == null, Case.NULL_PARTITION_VALUE);
      }
    }
    for (DeleteFile delete : task.deletes()) {
      if (delete.content() == FileContent.EQUALITY_DELETES) {
        saw(
            delete.partition().size() == 0
                ? Case.GLOBAL_EQUALITY_DELETE
                : Case.PARTITIONED_EQUALITY_DELETE);
      } else if (delete.contentOffset() != null) {
        sawIf(delete.contentOffset() > 4, Case.VECTOR_IN_SHARED_PUFFIN_FILE);
      } else if (delete.referencedDataFile() != null) {
        saw(Case.DELETE_BY_REFERENCE);
      } else {
        saw(
            ContentFileUtil.isFileScoped(delete)
                ? Case.DELETE_BY_PATH_BOUNDS
                : Case.DELETE_BY_PARTITION);
      }
    }
  }

  void assertComplete() {
    assertThat(missing).as("cases that no scan reached").isEmpty();
  }
}
