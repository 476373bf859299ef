package dev.lakeplan.distribution.rest;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lakeplan.lookahead.ChangeEvent;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FollowedTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;

/** The events of one poll, in commit order. */
final class TailAnswer<F> {
  /** A change holds its delete files, and the places of the data files that they touch. */
  private static final int MAX_HELD_DELETES = 10_000;

  private final FollowedTable<F> table;
  private final List<IOConsumer<JsonGenerator>> snapshots = new ArrayList<>();
  private final List<Commit> skipped = new ArrayList<>();
  private long heldDeletes;

  TailAnswer(FollowedTable<F> table) {
    this.table = table;
  }

  void add(StreamEvent<F> event) {
    if (event instanceof StreamEvent.Plan<F> plan) {
      snapshots.add(json -> TailJson.write(plan, table, json));
    } else {
      skipped.add(event.commit());
    }
  }

  void addChange(ChangeEvent<F> change) {
    snapshots.add(json -> TailJson.write(change, table, json));
    heldDeletes +=
        Stream.concat(
                change.files().addedDeletes().stream(), change.files().removedDeletes().stream())
            .mapToLong(deletes -> 1 + deletes.appliesTo().size())
            .sum();
  }

  boolean isEmpty() {
    return snapshots.isEmpty() && skipped.isEmpty();
  }

  boolean hasRoom(int mostEvents) {
    return snapshots.size() + skipped.size() < mostEvents && heldDeletes < MAX_HELD_DELETES;
  }

  void write(String cursor, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeArrayFieldStart("snapshots");
    for (IOConsumer<JsonGenerator> snapshot : snapshots) {
      snapshot.accept(json);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("skipped");
    for (Commit commit : skipped) {
      json.writeStartObject();
      TailJson.writeCommit(commit, json);
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeStringField("cursor", cursor);
    json.writeEndObject();
    json.flush();
  }
}
