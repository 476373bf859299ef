package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.deletes.DeleteIndex;
import dev.lakeplan.planner.core.internal.deletes.DeleteMatcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * The numbers of the delete files of each task of a page, in the page's order.
 *
 * <p>Tasks are matched when the page is made, so that a fault in a delete manifest shows before a
 * reply begins. But each of a thousand files may have thousands of equality deletes. So beyond some
 * size, the remaining tasks are matched as they are written, and nothing is kept of them. A page
 * whose client has left then costs no more work either.
 */
public final class PageDeletes implements Iterable<int[]> {

  private static final int MAX_HELD_NUMBERS = 128 << 10;
  private static final int NUMBERS_PER_STEP = 16 << 10;
  private static final int MAX_TASKS_PER_STEP = 1_024;

  private final DeleteMatcher matcher;
  private final List<Slice> slices;
  private final List<int[]> held = new ArrayList<>();

  PageDeletes(DeleteMatcher matcher, List<Slice> slices) {
    this.matcher = matcher;
    this.slices = slices;
    Matching tasks = new Matching(0);
    int[] before = {};
    for (long numbers = 0; numbers < MAX_HELD_NUMBERS && tasks.hasNext(); ) {
      int[] deletes = tasks.next();
      held.add(deletes);
      numbers += deletes == before ? 0 : deletes.length;
      before = deletes;
    }
  }

  DeleteIndex index() {
    return matcher.index();
  }

  /** How many delete files a task has on average, going by those that are matched already. */
  double average() {
    long sum = 0;
    for (int i = 0; matcher.hasDeletes() && i < held.size(); i++) {
      sum += held.get(i).length;
    }
    return (double) sum / Math.max(1, held.size());
  }

  @Override
  public Iterator<int[]> iterator() {
    return new Iterator<>() {
      private final Iterator<int[]> first = held.iterator();
      private final Matching rest = new Matching(held.size());

      @Override
      public boolean hasNext() {
        return first.hasNext() || rest.hasNext();
      }

      @Override
      public int[] next() {
        return first.hasNext() ? first.next() : rest.next();
      }
    };
  }

  /** Matches tasks in steps, which are the smaller the more delete files a task has. */
  private final class Matching implements Iterator<int[]> {
    private int slice;
    private int entry;
    private int stepTasks = matcher.hasDeletes() ? 4 : Integer.MAX_VALUE;
    private int[][] step = {};
    private int inStep;
    private int[] last = {};

    Matching(int firstTask) {
      entry = firstTask;
    }

    @Override
    public boolean hasNext() {
      while (slice < slices.size() && entry >= slices.get(slice).entries().length) {
        entry -= slices.get(slice++).entries().length;
      }
      return inStep < step.length || slice < slices.size();
    }

    @Override
    public int[] next() {
      if (inStep == step.length) {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        int[] entries = slices.get(slice).entries();
        int count = Math.min(stepTasks, entries.length - entry);
        step =
            matcher.match(
                slices.get(slice).manifest(), Arrays.copyOfRange(entries, entry, entry + count));
        entry += count;
        inStep = 0;
        if (matcher.hasDeletes()) {
          int most = Arrays.stream(step).mapToInt(deletes -> deletes.length).max().orElse(0);
          stepTasks =
              Math.min(
                  Math.min(MAX_TASKS_PER_STEP, stepTasks * 4), 1 + NUMBERS_PER_STEP / (1 + most));
        }
      }
      int[] deletes = step[inStep++];
      // Equal neighbours share an array across steps too, so that it is held and counted once.
      last = Arrays.equals(last, deletes) ? last : deletes;
      return last;
    }
  }
}
