package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.upkeep.Advice.Cure;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A way in which a table could lie.
 *
 * @param rewrite how its files would be rewritten, if at all
 * @param order the field ids that a sort or a Z-order goes by
 * @param fileBytes the size of the rewritten files
 * @param newIndexes the columns that would get a value index
 */
public record Design(
    @Nullable Cure rewrite, List<Integer> order, long fileBytes, List<Integer> newIndexes) {

  /** The table as it is. */
  public static final Design CURRENT = new Design(null, List.of(), 0, List.of());

  Design withIndex(int column) {
    return new Design(
        rewrite, order, fileBytes, Stream.concat(newIndexes.stream(), Stream.of(column)).toList());
  }

  Design withoutIndexes() {
    return new Design(rewrite, order, fileBytes, List.of());
  }

  Design withoutRewrite() {
    return new Design(null, List.of(), 0, newIndexes);
  }
}
