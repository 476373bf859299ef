package dev.lakeplan.batch;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Sorts more records than fit in memory, by the unsigned bytes of their keys. Each thread adds
 * through an {@link Input} of its own. Records of one input with equal keys keep their order.
 */
public final class SpillSorter implements AutoCloseable {
  private final Workspace workspace;
  private final long bytesPerInput;
  private final List<Input> inputs = new CopyOnWriteArrayList<>();

  /** A sorter whose memory is divided among so many inputs. */
  public SpillSorter(Workspace workspace, int inputs) {
    this.workspace = workspace;
    this.bytesPerInput = workspace.share(inputs).memoryBytes();
  }

  /** One thread's way into the sorter. */
  public final class Input {
    private SortBuffer buffer = new SortBuffer();
    private @Nullable SpillFile spilled;

    private Input() {}

    /** Copies a record in, and leaves the value's position at its end. */
    public void add(byte[] key, ByteBuffer value) {
      buffer.add(key, value);
      if (buffer.heapBytes() >= bytesPerInput) {
        if (spilled == null) {
          spilled = new SpillFile(workspace.spillFolder());
        }
        spilled.append(buffer.sorted());
        buffer.clear();
      }
    }
  }

  /** Opens an input. */
  public Input newInput() {
    Input input = new Input();
    inputs.add(input);
    return input;
  }

  /** All records in order. Call it once, after the last is added. */
  public SortedRecords sorted() {
    int stored =
        inputs.stream()
            .mapToInt(input -> input.spilled == null ? 0 : input.spilled.runCount())
            .sum();
    int bufferBytes =
        (int) Math.max(4 << 10, Math.min(128 << 10, workspace.memoryBytes() / 4 / (stored + 1)));
    List<Run> runs = new ArrayList<>();
    for (Input input : inputs) {
      if (input.spilled != null) {
        runs.addAll(input.spilled.runs(bufferBytes));
      }
      runs.add(input.buffer.sorted());
    }
    return new MergedRuns(runs);
  }

  /** Frees its memory and its files. */
  @Override
  public void close() {
    for (Input input : inputs) {
      input.buffer = new SortBuffer();
      if (input.spilled != null) {
        input.spilled.close();
      }
    }
  }
}
