package dev.lakeplan.planner.core.internal.scan;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lakeplan.planner.PlanTask;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.core.internal.json.JsonOutput;
import dev.lakeplan.planner.internal.ScanFacts;
import java.io.IOException;
import java.io.OutputStream;
import java.util.AbstractList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;

/** A plan. Its tokens are encoded as they are asked for, since each may repeat a long filter. */
record Plan(
    String id,
    Scan scan,
    Page firstPage,
    List<List<EntryRange>> rest,
    Function<List<EntryRange>, byte[]> encoder,
    Function<List<EntryRange>, Page> reader,
    ScanFacts.Source measured)
    implements ScanPlan, ScanFacts.Source {

  @Override
  public ScanFacts facts() {
    return measured.facts();
  }

  @Override
  public OptionalLong snapshotId() {
    Snapshot snapshot = scan.snapshot();
    return snapshot == null ? OptionalLong.empty() : OptionalLong.of(snapshot.snapshotId());
  }

  @Override
  public List<PlanTask> planTasks() {
    return new AbstractList<>() {
      @Override
      public PlanTask get(int batch) {
        return new PlanTask(new String(encoder.apply(rest.get(batch)), US_ASCII));
      }

      @Override
      public int size() {
        return rest.size();
      }
    };
  }

  @Override
  public Iterable<FileScanTask> tasks() {
    return () ->
        Stream.concat(Stream.of(firstPage), rest.stream().map(reader))
            .flatMap(page -> page.tasks().stream())
            .iterator();
  }

  @Override
  public void writeJson(OutputStream stream) throws IOException {
    JsonOutput.toStream(
        stream,
        out -> {
          out.raw("{\"status\":\"completed\"").key("plan-id").string(id).raw(',');
          new PageJson(firstPage, out).writeMembers();
          if (!rest.isEmpty()) {
            out.key("plan-tasks").raw('[');
            for (int batch = 0; batch < rest.size(); batch++) {
              out.separator(batch).raw('"').raw(encoder.apply(rest.get(batch))).raw('"');
            }
            out.raw(']');
          }
          out.raw('}');
        });
  }
}
