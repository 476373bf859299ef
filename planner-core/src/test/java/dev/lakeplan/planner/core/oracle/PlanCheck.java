package dev.lakeplan.planner.core.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.core.oracle.Contents.Data;
import dev.lakeplan.planner.core.oracle.Contents.Delete;
import dev.lakeplan.planner.core.oracle.Coverage.Case;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.expressions.UnboundTransform;
import org.apache.iceberg.util.DeleteFileSet;

/** Holds what a client received against Iceberg's plan, and against the rows themselves. */
final class PlanCheck {
  private final Scan scan;
  private final Expected expected;
  private final Coverage coverage;
  private final RowFilter filter;
  private final Map<String, Data> files = new LinkedHashMap<>();
  private final Map<String, Delete> deletes = new HashMap<>();
  private final Map<String, RowFilter> residuals = new HashMap<>();
  private final List<Row> probes;

  PlanCheck(Dice dice, Scan scan, Expected expected, Coverage coverage) {
    this.scan = scan;
    this.expected = expected;
    this.coverage = coverage;
    this.filter = new RowFilter(scan.schema(), scan.filter().meant());
    scan.contents().data().forEach(data -> files.put(data.path(), data));
    scan.contents().deletes().forEach(delete -> deletes.put(Facts.nameOf(delete.file()), delete));
    this.probes =
        dice.some(files.values().stream().flatMap(data -> data.rows().stream()).toList(), 12);
  }

  /** Checks tasks whose partitions the client typed by these specs. */
  void verify(ClientRules rules, Map<Integer, PartitionSpec> specs, List<Received> tasks) {
    List<String> paths = tasks.stream().map(task -> task.file().location()).toList();
    verifyFiles(rules, paths);
    for (Received task : tasks) {
      Data data = files.get(task.file().location());
      Function<ContentFile<?>, Map<String, Object>> facts =
          file ->
              Facts.of(
                  file, specs.get(file.specId()).partitionType(), rules.client() == Client.LIBRARY);
      DataFile icebergs = expected.task(data.path()).file();
      assertThat(facts.apply(task.file())).isEqualTo(facts.apply(icebergs));
      assertThat(Facts.statistics(task.file(), id -> true))
          .as("statistics of %s", data.path())
          .isEqualTo(
              Facts.statistics(
                  icebergs, id -> scan.stats().stream().anyMatch(column -> column.id() == id)));
      assertThat(rules.losesPartitionColumnOf(icebergs)).as("the scan should be refused").isFalse();
      verifyDeletes(data, task.deletes(), facts);
      verifyResidual(rules.client(), data, task);
      coverage.sawTask(task, specs.get(icebergs.specId()));
    }
  }

  private void verifyFiles(ClientRules rules, List<String> paths) {
    boolean byLongLists = rules.client() != Client.JAVA;
    Set<String> required = expected.paths(scan.filter().meant(), byLongLists);
    Set<String> allowed = expected.paths(rules.widestReading(), byLongLists);
    Set<String> planned = new HashSet<>(paths);
    assertThat(paths).as("planned files").hasSameSizeAs(planned);
    assertThat(paths.stream().filter(path -> !allowed.contains(path)).map(this::describe))
        .as("files that Iceberg prunes")
        .isEmpty();
    if (scan.minRows() != null
        && !planned.containsAll(allowed)
        && matchingRowsIn(paths, rules.client()) >= scan.minRows()) {
      coverage.saw(Case.CUT_SHORT_BY_MIN_ROWS);
      return;
    }
    List<String> left = files.keySet().stream().filter(path -> !planned.contains(path)).toList();
    assertThat(
            left.stream()
                .filter(path -> files.get(path).rows().stream().anyMatch(filter::demands))
                .map(this::describe))
        .as("files left out that hold matching rows")
        .isEmpty();
    assertThat(left.stream().filter(allowed::contains).map(this::describe))
        .as("files left out that Iceberg plans")
        .isEmpty();
    coverage.sawIf(allowed.size() > required.size(), Case.TWO_READINGS_OF_A_LITERAL);
    if (!left.isEmpty() && !paths.isEmpty()) {
      coverage.sawSelective(rules.table(), scan);
    }
  }

  private long matchingRowsIn(List<String> paths, Client client) {
    return paths.stream()
        .map(files::get)
        .flatMap(
            data ->
                IntStream.range(0, data.rows().size())
                    .filter(pos -> scan.contents().removing(data, pos).isEmpty())
                    .mapToObj(data.rows()::get))
        .filter(client == Client.REST ? filter::acceptsInSql : filter::accepts)
        .count();
  }

  private void verifyDeletes(
      Data data, List<DeleteFile> attached, Function<ContentFile<?>, Map<String, Object>> facts) {
    List<String> names = attached.stream().map(Facts::nameOf).toList();
    assertThat(names).as("deletes of %s", data.path()).doesNotHaveDuplicates();
    for (int pos = 0; pos < data.rows().size(); pos++) {
      for (Delete delete : scan.contents().removing(data, pos)) {
        assertThat(names)
            .as("deletes that remove row %d of %s", pos, data.path())
            .contains(Facts.nameOf(delete.file()));
      }
    }
    List<DeleteFile> icebergs = expected.task(data.path()).deletes();
    DeleteFileSet shared = DeleteFileSet.of(icebergs);
    List<DeleteFile> compared =
        attached.stream()
            .filter(
                delete ->
                    shared.contains(delete)
                        || !expected.mayAlsoAttach(deletes.get(Facts.nameOf(delete)), data))
            .toList();
    assertThat(compared.stream().map(facts).collect(Collectors.toSet()))
        .as("deletes of %s", data.path())
        .isEqualTo(icebergs.stream().map(facts).collect(Collectors.toSet()));
  }

  private void verifyResidual(Client client, Data data, Received task) {
    boolean constant = task.sent().op() == Operation.TRUE || task.sent().op() == Operation.FALSE;
    assertThat(isGuarded(task.sent()))
        .as("%s is guarded", task.sent())
        .isEqualTo(client == Client.JAVA && !constant);
    if (isGuarded(task.sent())) {
      assertThat(task.residual())
          .as("what the client makes of %s lets no reader skip rows", task.sent())
          .matches(folded -> isGuarded(folded) || isGuard(folded) || folded.op() == Operation.TRUE);
    }
    coverage.sawIf(isGuarded(task.sent()), Case.GUARDED_RESIDUAL);
    RowFilter residual = compiled(task.residual());
    for (Row row : data.rows()) {
      assertThat(residual.accepts(row))
          .as("residual %s on %s of %s", task.residual(), row, data.path())
          .isEqualTo(filter.accepts(row));
      if (client == Client.REST) {
        assertThat(residual.acceptsInSql(row))
            .as("residual %s on %s, in SQL", task.residual(), row)
            .isEqualTo(filter.acceptsInSql(row));
      }
    }
    // Rows of other partitions tell apart two residuals that folded different predicates.
    DataFile file = expected.task(data.path()).file();
    Optional<Expression> icebergs = expected.residual(file, client);
    if (icebergs.isPresent()) {
      RowFilter theirs = compiled(icebergs.get());
      // A long list is cut down to this file's values, and so accepts fewer rows of other files.
      boolean mayBeCut =
          (client == Client.REST || client == Client.JAVA_READ_ONLY)
              && Predicates.in(icebergs.get()).stream()
                  .anyMatch(test -> test.op() == Operation.IN && test.literals().size() > 200);
      assertThat(probes)
          .as(
              "residual %s against Iceberg's %s in %s",
              task.residual(), icebergs.get(), file.partition())
          .allMatch(
              row ->
                  residual.accepts(row) == theirs.accepts(row)
                      || (mayBeCut && !residual.accepts(row)));
      coverage.sawIf(
          !constant
              && Predicates.in(icebergs.get()).size() < Predicates.in(scan.filter().meant()).size(),
          Case.PARTLY_FOLDED_RESIDUAL);
    }
  }

  private RowFilter compiled(Expression residual) {
    return residuals.computeIfAbsent(
        residual.toString(), text -> new RowFilter(scan.schema(), residual));
  }

  private static boolean isGuarded(Expression residual) {
    return residual instanceof Or or && isGuard(or.right());
  }

  private static boolean isGuard(Expression expression) {
    return expression instanceof UnboundPredicate<?> guard
        && guard.op() == Operation.NOT_NULL
        && guard.term() instanceof UnboundTransform<?, ?> term
        && term.transform().isVoid();
  }

  private String describe(String path) {
    Data data = files.get(path);
    return data == null
        ? path
        : "%s in spec %d %s with %s and %s"
            .formatted(
                path,
                data.file().specId(),
                data.file().partition(),
                data.rows(),
                Facts.statistics(data.file(), id -> true));
  }
}
