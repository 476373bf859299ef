package dev.lakeplan.planner.core.internal;

import dev.lakeplan.iceberg.internal.avro.CorruptFileException;
import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.iceberg.internal.manifest.ManifestLists;
import dev.lakeplan.planner.UnreadableMetadataException;
import dev.lakeplan.planner.UnsupportedScanException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;

/** Reads a table's manifests and manifest lists, and names the file in every failure. */
public final class MetadataFiles {
  /** A length from a manifest list is trusted this far before any byte is seen. */
  private static final int MAX_EXPECTED_BYTES = 16 << 20;

  private MetadataFiles() {}

  /** The bytes of a snapshot's manifest list; none if it has no list. */
  public static byte[] fetchList(Snapshot snapshot, FileIO io) {
    String location = snapshot.manifestListLocation();
    if (snapshot.keyId() != null) {
      throw new UnsupportedScanException(
          "Cannot plan snapshot " + snapshot.snapshotId() + ": its manifest list is encrypted");
    }
    return location == null ? new byte[0] : naming(location, () -> read(io, location, 0));
  }

  /** A snapshot's manifests, given what {@link #fetchList} returned. */
  public static List<ListedManifest> decodeList(Snapshot snapshot, FileIO io, byte[] file) {
    String location = snapshot.manifestListLocation();
    return location == null
        ? embeddedManifests(snapshot, io)
        : naming(location, () -> ManifestLists.decode(file, snapshot, io));
  }

  /** Refuses a manifest that cannot be planned. */
  public static void checkPlannable(TableMetadata table, ListedManifest manifest) {
    if (manifest.encrypted()) {
      throw new UnsupportedScanException(
          "Cannot plan with encrypted manifests, such as " + manifest.path());
    }
    if (table.spec(manifest.specId()) == null && manifest.liveFiles() != 0) {
      throw new UnreadableMetadataException(
          manifest.path(), "the table has no partition spec " + manifest.specId(), null);
    }
  }

  /**
   * What a table's cached content is kept under. Whoever creates a table chooses its UUID, and may
   * copy another's; its location is what storage credentials are granted for. Each part carries its
   * length, so that no two pairs read alike, whatever follows them in a key.
   */
  public static String cacheScope(TableMetadata table) {
    String id = tableId(table);
    return id.length() + ":" + id + table.location().length() + ":" + table.location();
  }

  /** What tells a table from all others, wherever it moves. The oldest tables have no UUID. */
  public static String tableId(TableMetadata table) {
    return table.uuid() != null ? table.uuid() : table.location();
  }

  /** A v1 snapshot may name its manifests itself, with nothing more about them. */
  private static List<ListedManifest> embeddedManifests(Snapshot snapshot, FileIO io) {
    return snapshot.allManifests(io).stream()
        .map(
            manifest ->
                naming(manifest.path(), () -> ManifestLists.embedded(manifest, snapshot, io)))
        .toList();
  }

  /** Reads a whole file, into an array of the expected length if that is right. */
  public static byte[] read(FileIO io, String location, long expectedLength) {
    int length = (int) Math.max(0, Math.min(expectedLength, MAX_EXPECTED_BYTES));
    try (InputStream in = io.newInputFile(location).newStream()) {
      byte[] bytes = new byte[length];
      int size = in.readNBytes(bytes, 0, bytes.length);
      if (size < bytes.length) {
        return Arrays.copyOf(bytes, size);
      }
      byte[] rest = in.readAllBytes();
      if (rest.length > 0) {
        bytes = Arrays.copyOf(bytes, Math.addExact(size, rest.length));
        System.arraycopy(rest, 0, bytes, size, rest.length);
      }
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** Runs a step of reading a file, and reports its failure under the file's name. */
  public static <T> T naming(String location, Supplier<T> step) {
    try {
      return step.get();
    } catch (NotFoundException e) {
      throw new UnreadableMetadataException(location, "it does not exist", e);
    } catch (CorruptFileException | UncheckedIOException e) {
      throw new UnreadableMetadataException(location, String.valueOf(e.getMessage()), e);
    }
  }
}
