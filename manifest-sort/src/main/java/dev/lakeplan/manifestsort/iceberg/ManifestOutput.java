package dev.lakeplan.manifestsort.iceberg;

import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.iceberg.internal.avro.AvroBlocks;
import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.iceberg.internal.avro.ByteSink;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one group's entries into manifests. Blocks are compressed on other threads and only then
 * given to a file, so each file is cut by its real size.
 */
final class ManifestOutput implements Closeable {
  private static final int MAX_BLOCK_BYTES = 64 << 10;
  private static final int BLOCKS_AHEAD = 4 * Runtime.getRuntime().availableProcessors();

  private record Block(EntryTally tally, CompletableFuture<byte[]> bytes) {}

  private record OpenFile(String path, PositionOutputStream out, EntryTally tally) {}

  private final EntryFormat format;
  private final long leastBytes;
  private final long targetBytes;
  private final Supplier<OutputFile> newFile;
  private final AvroBlocks avro;
  private final byte[] header;
  private final ExecutorService compressors = Executors.newFixedThreadPool(Cores.available());
  private final Deque<Block> compressing = new ArrayDeque<>();
  private final List<ManifestFile> finished = new ArrayList<>();
  private @Nullable OpenFile file;

  ManifestOutput(
      EntryFormat format, long leastBytes, long targetBytes, Supplier<OutputFile> newFile) {
    this.format = format;
    this.leastBytes = leastBytes;
    this.targetBytes = targetBytes;
    this.newFile = newFile;
    this.avro = new AvroBlocks(format.table.properties());
    this.header = format.header(avro);
  }

  List<ManifestFile> write(Iterator<ByteBuffer> entries) throws IOException {
    long blockBytes = Math.min(MAX_BLOCK_BYTES, targetBytes / 8);
    ByteSink records = new ByteSink();
    AvroCursor in = new AvroCursor();
    while (entries.hasNext()) {
      EntryTally tally = new EntryTally(format);
      records.clear();
      do {
        ByteBuffer entry = entries.next();
        tally.add(
            in.reset(
                entry.array(),
                entry.arrayOffset() + entry.position(),
                entry.arrayOffset() + entry.limit()));
        records.write(in.bytes(), in.position(), in.remaining());
      } while (records.size() < blockBytes && entries.hasNext());
      byte[] block = records.toArray();
      compressing.add(
          new Block(
              tally,
              CompletableFuture.supplyAsync(() -> avro.block(tally.files(), block), compressors)));
      if (compressing.size() > BLOCKS_AHEAD) {
        append(compressing.remove());
      }
    }
    while (!compressing.isEmpty()) {
      append(compressing.remove());
    }
    finishFile();
    return finished;
  }

  private void append(Block block) throws IOException {
    byte[] bytes = block.bytes().join();
    if (file != null
        && file.out().getPos() >= leastBytes
        && file.out().getPos() + bytes.length > targetBytes) {
      finishFile();
    }
    if (file == null) {
      OutputFile target = newFile.get();
      file = new OpenFile(target.location(), target.createOrOverwrite(), new EntryTally(format));
      file.out().write(header);
    }
    file.out().write(bytes);
    file.tally().addAll(block.tally());
  }

  private void finishFile() throws IOException {
    OpenFile done = file;
    file = null;
    if (done != null) {
      long length = done.out().getPos();
      done.out().close();
      finished.add(done.tally().toManifest(done.path(), length));
    }
  }

  @Override
  public void close() throws IOException {
    compressors.shutdownNow();
    finishFile();
  }
}
