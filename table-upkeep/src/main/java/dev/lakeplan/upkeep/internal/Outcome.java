package dev.lakeplan.upkeep.internal;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a job has done.
 *
 * @param noteworthy whether the history should keep it although nobody asked for the job
 */
record Outcome(
    String result, boolean noteworthy, long readBytes, long writtenBytes, long deletedBytes) {
  static Outcome nothing(String result) {
    return new Outcome(result, false, 0, 0, 0);
  }

  static Outcome noted(String result) {
    return new Outcome(result, true, 0, 0, 0);
  }

  /** Both, as one job. */
  Outcome then(Outcome next) {
    return new Outcome(
        result + ". " + next.result,
        noteworthy || next.noteworthy,
        readBytes + next.readBytes,
        writtenBytes + next.writtenBytes,
        deletedBytes + next.deletedBytes);
  }

  /** A warning is noteworthy only beside a result, or it would be repeated for ever. */
  Outcome with(List<String> warnings) {
    String text =
        Stream.concat(Stream.of(result), warnings.stream().limit(3))
            .collect(Collectors.joining(". "));
    return new Outcome(text, noteworthy, readBytes, writtenBytes, deletedBytes);
  }
}
