package dev.lakeplan.batch;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * One of a job's sub-tasks.
 *
 * @param index from 0 to one less than {@code count}
 * @param advance takes the amount of work just done. It throws once the job has failed elsewhere.
 */
public record SubTask(int index, int count, Workspace workspace, LongConsumer advance) {
  /** This sub-task's items, in their order, when all are shared out evenly by weight. */
  public <T> List<T> shareOf(List<T> items, ToLongFunction<T> weight) {
    long[] loads = new long[count];
    BitSet ours = new BitSet();
    IntStream.range(0, items.size())
        .boxed()
        .sorted(Comparator.comparingLong(item -> -weight.applyAsLong(items.get(item))))
        .forEachOrdered(
            item -> {
              int lightest = 0;
              for (int task = 1; task < count; task++) {
                lightest = loads[task] < loads[lightest] ? task : lightest;
              }
              loads[lightest] += 1 + weight.applyAsLong(items.get(item));
              ours.set(item, lightest == index);
            });
    return ours.stream().mapToObj(items::get).toList();
  }
}
