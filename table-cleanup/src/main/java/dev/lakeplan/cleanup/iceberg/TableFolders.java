package dev.lakeplan.cleanup.iceberg;

import dev.lakeplan.cleanup.iceberg.Surroundings.Neighbour;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import java.io.File;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.LocationUtil;

/** The folders that are a table's own. No file outside them is ever deleted. */
final class TableFolders {
  private static final Set<String> S3_SCHEMES = Set.of("s3a", "s3n");
  private static final Pattern NEVER_DATA =
      Pattern.compile("/(\\.\\.?|_lakeplan|\\.lakeplan|version-hint\\.text)(/|$)");

  private final Version version;
  private final Location root;
  private final List<Location> all;

  /** Refuses a copy of a table, whose metadata still names the original's files. */
  TableFolders(Version version) {
    TableMetadata table = version.metadata();
    this.version = version;
    this.root = Location.of(table.location());
    this.all =
        Stream.concat(Stream.of(table.location()), writtenBy(table).stream())
            .map(Location::of)
            .flatMap(folder -> Stream.of(oneScheme(folder), resolved(folder)))
            .distinct()
            .toList();
    String file = table.metadataFileLocation();
    if (file != null && !holds(resolved(Location.of(file)))) {
      throw version.refusal(
          "its metadata file %s lies outside its location %s, so it may be a copy of another table"
              .formatted(file, root));
    }
  }

  /** The folders for new data files and for new metadata. */
  static List<String> writtenBy(TableMetadata table) {
    String root = LocationUtil.stripTrailingSlash(table.location());
    String data =
        Stream.of(
                TableProperties.WRITE_DATA_LOCATION,
                "write.object-storage.path",
                "write.folder-storage.path")
            .flatMap(key -> Stream.ofNullable(table.properties().get(key)))
            .findFirst()
            .orElse(root + "/data");
    return List.of(data, metadataFolderOf(table));
  }

  static String metadataFolderOf(TableMetadata table) {
    return table.property(
        TableProperties.WRITE_METADATA_LOCATION,
        LocationUtil.stripTrailingSlash(table.location()) + "/metadata");
  }

  Location root() {
    return root;
  }

  /**
   * Whether a file lies in a folder, by a path that does not lead out of it or to our own files.
   */
  boolean holds(Location file) {
    Location spelled = oneScheme(file);
    return all.stream()
        .anyMatch(
            folder ->
                folder.contains(spelled)
                    && !NEVER_DATA.matcher(file.path()).find(folder.path().length() - 1));
  }

  /** Refuses a table that the catalog has under two names, each of which may need any file. */
  void checkNoTwin(List<Neighbour> neighbours) {
    for (Neighbour other : neighbours) {
      if (other.uuid() != null && other.uuid().equals(version.metadata().uuid())) {
        throw version.refusal(
            "the table %s has the same UUID, so the two share their files".formatted(other.name()));
      }
    }
  }

  /** Refuses a folder in which another table may have files. */
  void checkNotShared(List<Neighbour> neighbours) {
    checkNoTwin(neighbours);
    Location ours = resolved(root);
    for (Neighbour other : neighbours) {
      if (mayHaveFilesIn(ours, other)) {
        throw version.refusal(
            "the table %s has files in its folder %s".formatted(other.name(), root));
      }
    }
  }

  /** Whether another table may have files in any of these folders. */
  boolean areSharedWith(Neighbour other) {
    return all.stream().anyMatch(folder -> mayHaveFilesIn(folder, other));
  }

  private static boolean mayHaveFilesIn(Location folder, Neighbour other) {
    return mayContain(folder, resolved(Location.of(other.location())))
        || other.folders().stream()
            .map(each -> resolved(Location.of(each)))
            .anyMatch(theirs -> mayContain(folder, theirs) || mayContain(theirs, folder));
  }

  /** One name node goes by several names. */
  private static boolean mayContain(Location outer, Location inner) {
    return outer.contains(inner)
        || (outer.scheme().equals("hdfs")
            && inner.scheme().equals("hdfs")
            && (inner.path() + "/").startsWith(outer.path() + "/"));
  }

  /** The same location, with one scheme for all of S3's. */
  static Location oneScheme(Location location) {
    return S3_SCHEMES.contains(location.scheme())
        ? Location.of("s3://" + location.authority() + location.path())
        : location;
  }

  /** The same, with local links followed. */
  private static Location resolved(Location location) {
    return location.isLocal()
        ? Location.of(
            IoFailures.onStorage(() -> new File(location.path()).getCanonicalFile()).toPath())
        : oneScheme(location);
  }
}
