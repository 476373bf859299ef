package dev.lakeplan.cleanup.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.Workspace;
import dev.lakeplan.batch.internal.Scratch;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** More files than fit on the heap. Any thread may add, and reading starts when all have. */
public final class FileList implements AutoCloseable {
  /** A file, by a location or by a path within a folder. */
  public record Entry(String path, long bytes) {}

  private final Scratch scratch;
  private long[] addresses = new long[16];
  private int size;

  public FileList(Workspace workspace) {
    this.scratch = new Scratch(workspace.spillFolder());
  }

  public synchronized void add(String path, long bytes) {
    if (size == addresses.length) {
      addresses = Arrays.copyOf(addresses, size * 2);
    }
    long address = scratch.allocate(Long.BYTES);
    scratch.putLong(address, bytes);
    scratch.add(path.getBytes(UTF_8));
    addresses[size++] = address;
  }

  public int size() {
    return size;
  }

  public Entry get(int index) {
    long address = addresses[index];
    return new Entry(
        new String(scratch.bytesAt(address + Long.BYTES), UTF_8), scratch.getLong(address));
  }

  public Stream<Entry> stream() {
    return IntStream.range(0, size).mapToObj(this::get);
  }

  @Override
  public void close() {
    scratch.close();
  }
}
