package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.planner.internal.Weighed;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** One manifest's index, on disk or in memory, with its table of contents at hand. */
record StoredIndex(IndexLayout layout, IndexLayout.Image image, long imageHeapBytes)
    implements Weighed {
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record HeapImage(byte[] bytes, long size) implements IndexLayout.Image {
    @Override
    public byte[] read(long offset, int length) {
      return Arrays.copyOfRange(bytes, (int) offset, (int) offset + length);
    }
  }

  /** An index whose image is the given bytes. */
  static StoredIndex inMemory(byte[] bytes, int size, String id) {
    IndexLayout.Image image = new HeapImage(bytes, size);
    try {
      return new StoredIndex(IndexLayout.read(image, id), image, bytes.length);
    } catch (IOException e) {
      throw new IllegalStateException("A new index does not read back", e);
    }
  }

  AvroCursor chunk(int chunk) throws IOException {
    return layout.chunk(image, chunk);
  }

  /** The manifest's own bytes, if this is a draft that still has them whole. */
  Optional<byte[]> manifest() {
    try {
      return layout.isDraft()
          ? Optional.of(chunk(layout.manifestChunk()).bytes())
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public long heapBytes() {
    return layout.heapBytes() + imageHeapBytes;
  }
}
