package dev.lakeplan.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * A table without a catalog, whose commits are the files {@code metadata/v1.metadata.json} and so
 * on.
 *
 * <p>The newest lists every live snapshot, so only that one is read, however many commits there
 * have been. The version hint may be stale, junk or ahead, and old versions get deleted.
 */
public final class HadoopLayout {
  private static final int BATCH = 32;
  private static final int LOOKS_PER_LISTING = 300;
  private static final List<String> ENDINGS =
      List.of(".metadata.json", ".gz.metadata.json", ".metadata.json.gz");
  private static final Pattern NAME =
      Pattern.compile("v(\\d{1,18})(\\.gz)?\\.metadata\\.json(\\.gz)?");

  private record Version(FileStatus file, Table table) {}

  private final Location folder;
  private final FileIO storage;
  private @Nullable Version known;
  private long looks;

  /** The table at a location. Nothing is read yet, and the caller closes the storage. */
  public HadoopLayout(Location table, FileIO storage) {
    this.folder = table.resolve("metadata");
    this.storage = storage;
  }

  /**
   * The table as of its last commit, read-only.
   *
   * @throws NoSuchTableException if there is none
   */
  public synchronized Table current() {
    try {
      Location newest = newest();
      FileStatus file =
          storage.stat(newest).orElseThrow(() -> new MissingFileException(newest, null));
      if (known == null || !known.file().equals(file)) {
        IcebergFileIO io = new IcebergFileIO(storage);
        TableMetadata metadata = TableMetadataParser.read(io, newest.toString());
        known =
            new Version(
                file,
                new BaseTable(new StaticTableOperations(metadata, io), folder.parent().toString()));
      }
      return known.table();
    } catch (IOException e) {
      throw IcebergFileIO.unchecked(e);
    }
  }

  private Location newest() throws IOException {
    long seen = known == null ? 0 : versionOf(known.file().location());
    // A probe cannot see past a run of deleted versions, where the hint is stuck before it.
    boolean mustList = looks++ % LOOKS_PER_LISTING == 0 || seen == 0;
    Optional<Location> probed =
        mustList ? Optional.empty() : probeFrom(Math.max(seen, hint().orElse(0)));
    return (probed.isPresent() ? probed : listed())
        .orElseThrow(
            () ->
                new NoSuchTableException(
                    "No table at %s: it has no metadata/v<N>.metadata.json. A table in a catalog goes by its name",
                    folder.parent()));
  }

  private OptionalLong hint() throws IOException {
    try {
      String text = new String(storage.read(folder.resolve("version-hint.text")), UTF_8).strip();
      return text.matches("\\d{1,18}")
          ? OptionalLong.of(Long.parseLong(text))
          : OptionalLong.empty();
    } catch (MissingFileException e) {
      return OptionalLong.empty();
    }
  }

  private Optional<Location> probeFrom(long first) throws IOException {
    Optional<Location> newest = Optional.empty();
    for (long from = first; ; from += BATCH) {
      List<Location> batch =
          LongStream.range(from, from + BATCH)
              .boxed()
              .flatMap(
                  version -> ENDINGS.stream().map(ending -> folder.resolve("v" + version + ending)))
              .toList();
      Optional<Location> found = newestOf(storage.existsBatch(batch).stream());
      newest = found.isPresent() ? found : newest;
      if (found.isEmpty() || versionOf(found.get()) < from + BATCH - 1) {
        return newest;
      }
    }
  }

  private Optional<Location> listed() throws IOException {
    return newestOf(storage.listAll(folder).files().stream().map(FileStatus::location));
  }

  private static Optional<Location> newestOf(Stream<Location> files) {
    return files
        .filter(file -> versionOf(file) > 0)
        .max(Comparator.comparingLong(HadoopLayout::versionOf));
  }

  private static long versionOf(Location file) {
    Matcher name = NAME.matcher(file.name());
    return name.matches() ? Long.parseLong(name.group(1)) : 0;
  }
}
