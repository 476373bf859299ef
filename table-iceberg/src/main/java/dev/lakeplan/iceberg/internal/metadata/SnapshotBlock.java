package dev.lakeplan.iceberg.internal.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.airlift.compress.zstd.ZstdCompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.util.JsonUtil;

/** The JSON of some neighbouring snapshots, compressed. They repeat most of each other's text. */
final class SnapshotBlock {
  static final int SNAPSHOTS = 64;

  /** Whoever walks a history asks for the snapshots of a block one after the other. */
  private static final LoadingCache<SnapshotBlock, Unpacked> UNPACKED =
      Caffeine.newBuilder()
          .weakKeys()
          .maximumSize(32)
          .expireAfterWrite(Duration.ofMinutes(1))
          .executor(Runnable::run)
          .build(SnapshotBlock::unpack);

  private record Unpacked(List<String> json, List<Snapshot> snapshots) {}

  private final byte[] compressed;
  private final int length;

  SnapshotBlock(List<JsonNode> snapshots) {
    byte[] lines;
    try {
      ByteArrayOutputStream out = new ByteArrayOutputStream(SNAPSHOTS << 10);
      JsonUtil.mapper()
          .writer()
          .withRootValueSeparator("\n")
          .writeValues(out)
          .writeAll(snapshots)
          .close();
      lines = out.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ZstdCompressor zstd = new ZstdCompressor();
    byte[] room = new byte[zstd.maxCompressedLength(lines.length)];
    this.compressed =
        Arrays.copyOf(room, zstd.compress(lines, 0, lines.length, room, 0, room.length));
    this.length = lines.length;
  }

  String json(int place) {
    return UNPACKED.get(this).json().get(place);
  }

  Snapshot snapshot(int place) {
    return UNPACKED.get(this).snapshots().get(place);
  }

  int heapBytes() {
    return 48 + compressed.length;
  }

  private Unpacked unpack() {
    byte[] lines = new byte[length];
    new ZstdDecompressor().decompress(compressed, 0, compressed.length, lines, 0, length);
    List<String> json = new String(lines, UTF_8).lines().toList();
    return new Unpacked(json, json.stream().map(SnapshotParser::fromJson).toList());
  }
}
