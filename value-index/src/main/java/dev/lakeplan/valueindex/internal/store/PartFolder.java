package dev.lakeplan.valueindex.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.iceberg.internal.DerivedFiles;
import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.iceberg.internal.avro.CorruptFileException;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import dev.lakeplan.iceberg.internal.manifest.MetadataBytes;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;

/**
 * A table's folder of parts.
 *
 * <p>The parts that lie in it are the index. A planner cannot afford to list them, so builders keep
 * their names in the file {@code parts}. That list may be stale or lost, which costs only pruning.
 *
 * @param location ends with a slash
 */
public record PartFolder(FileIO io, String location) {
  /** A part up to this size is fetched whole, and is always merged with any smaller one. */
  public static final int SMALL_PART_BYTES = 256 << 10;

  /** The most that one request asks for, unless a single block is larger. */
  public static final int RANGE_BYTES = 1 << 20;

  private static final String LIST = "parts";

  public static PartFolder of(TableMetadata table, FileIO io) {
    return new PartFolder(io, DerivedFiles.folderOf(table) + "values/");
  }

  /** The list of parts, which is empty if there is none. */
  public List<PartFile> readList() {
    List<PartFile> parts = new ArrayList<>();
    readSealed(LIST)
        .ifPresent(
            in -> {
              while (in.remaining() > 0) {
                parts.add(new PartFile(in.readString(), in.readLong(), (int) in.readLong()));
              }
            });
    return parts;
  }

  /** Replaces the list of parts. */
  public void writeList(List<PartFile> parts) {
    ByteSink out = new ByteSink();
    for (PartFile part : parts) {
      out.writeCounted(part.name().getBytes(UTF_8));
      out.writeLong(part.size());
      out.writeLong(part.tailBytes());
    }
    replace(LIST, out);
  }

  /** The contents of a small file; empty if it is missing, damaged or of another version. */
  public Optional<AvroCursor> readSealed(String name) {
    try {
      return Optional.of(MetadataBytes.decode(io, location + name, Trailer::open));
    } catch (NotFoundException | CorruptFileException | Trailer.OtherVersionException e) {
      return Optional.empty();
    }
  }

  /** Gives a small file these contents, unless it has them. Without any, the file is deleted. */
  public void replace(String name, ByteSink contents) {
    if (contents.size() == 0) {
      if (io.newInputFile(location + name).exists()) {
        delete(name);
      }
      return;
    }
    byte[] bytes = Trailer.seal(contents);
    if (readSealed(name).filter(old -> Arrays.equals(old.bytes(), bytes)).isPresent()) {
      return;
    }
    deleteChecksumOf(name);
    try (OutputStream out = io.newOutputFile(location + name).createOrOverwrite()) {
      out.write(bytes);
    } catch (IOException e) {
      throw IoFailures.unchecked(e);
    }
  }

  /** Describes a part that was found by listing the folder. */
  public PartFile describe(String name, long size) {
    Trailer.check(size >= Trailer.BYTES, "it is torn");
    PartFile end = new PartFile(name, size, Trailer.BYTES);
    return new PartFile(name, size, Trailer.sealedLength(readTail(end)));
  }

  /** Reads a part's contents, in one request. */
  public Part open(PartFile part) {
    return new Part(part, readTail(part));
  }

  private byte[] readTail(PartFile part) {
    return read(part, part.size() - part.tailBytes(), part.size());
  }

  /** Reads a range of a part, in one request. */
  public byte[] read(PartFile part, long from, long to) {
    byte[] bytes = new byte[Math.toIntExact(to - from)];
    try {
      IOUtil.readFully(
          io.newInputFile(location + part.name(), part.size()), from, bytes, 0, bytes.length);
      return bytes;
    } catch (IOException e) {
      throw IoFailures.unchecked(e);
    }
  }

  OutputStream create(String name) {
    return new BufferedOutputStream(io.newOutputFile(location + name).createOrOverwrite(), 1 << 16);
  }

  /** Deletes a file. A failure is only logged. */
  public void delete(String name) {
    IoFailures.deleteUnused(io, location + name);
    deleteChecksumOf(name);
  }

  /**
   * An engine on local disk keeps one beside each file that it writes, and rejects a file that
   * differs.
   */
  private void deleteChecksumOf(String name) {
    if (location.startsWith("file:") || location.startsWith("/")) {
      IoFailures.deleteUnused(io, location + "." + name + ".crc");
    }
  }
}
