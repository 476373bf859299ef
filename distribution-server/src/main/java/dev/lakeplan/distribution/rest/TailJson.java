package dev.lakeplan.distribution.rest;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.lakeplan.lookahead.ChangeEvent;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowedTable;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A stream's events as JSON, the same from the route and from the command. */
public final class TailJson {
  private record DeleteJson(
      @JsonUnwrapped FileSummary.Deletes file,
      List<String> appliesTo,
      FileSummary.@Nullable Deletes replaces) {}

  private TailJson() {}

  /**
   * Writes a plan as one object. Its files are streamed, and after a failure it is left unclosed.
   */
  public static <F> void write(StreamEvent.Plan<F> plan, FollowedTable<F> table, JsonGenerator json)
      throws IOException {
    json.writeStartObject();
    writeCommit(plan.commit(), json);
    json.writeStringField("scope", plan.scope().name().toLowerCase(Locale.ROOT).replace('_', '-'));
    writeAll("added-files", plan.files(), table::describe, json);
    json.writeStringField("cursor", plan.cursor());
    json.writeEndObject();
  }

  /**
   * Writes a change in the same way. A changed file is shown with the deletes that it had before.
   */
  public static <F> void write(ChangeEvent<F> change, FollowedTable<F> table, JsonGenerator json)
      throws IOException {
    FileChanges<F> files = change.files();
    Function<FileChanges.DeleteChange, Object> deletes =
        each -> new DeleteJson(each.file(), each.appliesTo(), each.replaces());
    json.writeStartObject();
    writeCommit(change.commit(), json);
    json.writeStringField("scope", "change");
    writeAll("added-files", files.added(), table::describe, json);
    writeAll("removed-files", files.removed(), table::describe, json);
    writeAll("changed-files", files.changed(), file -> table.describe(file.before()), json);
    writeAll("added-delete-files", files.addedDeletes(), deletes, json);
    writeAll("removed-delete-files", files.removedDeletes(), deletes, json);
    json.writeStringField("cursor", change.cursor());
    json.writeEndObject();
  }

  private static <T> void writeAll(
      String name, Iterable<T> items, Function<T, Object> describe, JsonGenerator json)
      throws IOException {
    json.writeArrayFieldStart(name);
    for (T item : items) {
      json.writeObject(describe.apply(item));
    }
    json.writeEndArray();
  }

  static void writeCommit(Commit commit, JsonGenerator json) throws IOException {
    json.writeNumberField("snapshot-id", commit.snapshotId());
    json.writeNumberField("timestamp-ms", commit.time().toEpochMilli());
    json.writeStringField("operation", commit.operation());
  }
}
