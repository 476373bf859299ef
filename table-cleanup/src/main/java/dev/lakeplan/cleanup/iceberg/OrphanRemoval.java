package dev.lakeplan.cleanup.iceberg;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.cleanup.internal.NameSet;
import dev.lakeplan.cleanup.internal.Sweep;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * One clean-up. It lists the table's folder first, and only then asks the catalog for the metadata,
 * so that every file which was committed before the listing ended is known.
 *
 * <p>A reference to a file that the listing does not hold may be another spelling of one that it
 * does, as through a link or a second mount. So it spares every file of the same name.
 */
final class OrphanRemoval {
  private static final Pattern OTHER_FORMAT =
      Pattern.compile("(.*/)?(schema/schema-\\d+|(_delta_log|\\.hoodie)/.*)");

  private final CleanedTable source;
  private final CleanRequest request;
  private final Workspace workspace;
  private final Progress progress;
  private final Version first;
  private final TableFolders folders;
  private final Location root;
  private final NameSet livePaths = new NameSet();
  private final NameSet liveNames = new NameSet();

  OrphanRemoval(CleanedTable source, CleanRequest request, Workspace workspace, Progress progress) {
    this.source = source;
    this.request = request;
    this.workspace = workspace;
    this.progress = progress;
    this.first = source.loadChecked();
    this.folders = new TableFolders(first);
    this.root = TableFolders.oneScheme(folders.root());
  }

  CleanReport run() {
    folders.checkNotShared(source.surroundings().neighbours());
    try (Sweep sweep =
        new Sweep(
            first.name(),
            source.storage(),
            folders.root(),
            path -> !path.startsWith("metadata/"),
            request,
            workspace,
            progress)) {
      Map<String, FileStatus> metadataFiles = new HashMap<>();
      sweep.list(
          (path, file) -> {
            if (MetadataVersions.isMetadata(path)) {
              metadataFiles.put(path, file);
            } else if (isOfAnotherFormat(path)) {
              throw first.refusal(
                  "its folder holds " + path + ", which belongs to a table of another format");
            }
          });
      References references = new References(workspace, progress);
      References.Sink sink = (location, bytes) -> keep(location, sweep);
      Version latest =
          source.readLatest(
              first,
              version -> {
                new MetadataVersions(version).inUse().forEach(file -> keep(file, sweep));
                references.readLists(version, id -> true, sink);
                references.readManifests(version, sink);
                return version;
              });
      metadataFiles.keySet().removeIf(livePaths::contains);
      checkOwners(latest, List.copyOf(metadataFiles.values()), sweep);
      return sweep.delete(this::isUnused, List.of());
    }
  }

  private static boolean isOfAnotherFormat(String path) {
    return !path.endsWith(".parquet") && OTHER_FORMAT.matcher(path).matches();
  }

  private void keep(String text, Sweep sweep) {
    Location file = TableFolders.oneScheme(Location.of(text));
    String prefix = root.path().endsWith("/") ? root.path() : root.path() + "/";
    String path = file.path().startsWith(prefix) ? file.path().substring(prefix.length()) : "";
    if (!sweep.wasListed(path)) {
      liveNames.add(file.name());
    } else if (file.scheme().equals(root.scheme()) && file.authority().equals(root.authority())) {
      livePaths.add(path);
    } else {
      throw first.refusal(
          "it refers to %s, and its folder holds %s. They differ only in scheme or authority, and may be one file"
              .formatted(text, folders.root().resolve(path)));
    }
  }

  private boolean isUnused(String path) {
    return !livePaths.contains(path)
        && !liveNames.contains(path.substring(path.lastIndexOf('/') + 1))
        && !path.equals("metadata/version-hint.text");
  }

  /**
   * Another table's metadata shows that the folder is shared, even if no catalog knows that table.
   */
  private void checkOwners(Version version, List<FileStatus> files, Sweep sweep) {
    MetadataVersions metadata = new MetadataVersions(version);
    metadata.forEachOwner(
        files,
        (file, owner) -> {
          if (owner == MetadataVersions.Owner.THIS_TABLE && metadata.isFarAhead(file.location())) {
            throw first.refusal(
                "its folder holds %s, which is newer than the catalog's version. Another catalog may be committing to it"
                    .formatted(file.location()));
          } else if (owner == MetadataVersions.Owner.ANOTHER) {
            throw first.refusal(
                "its folder holds %s, which is the metadata of another table or view. If that was dropped, remove its files first"
                    .formatted(file.location()));
          } else if (owner == MetadataVersions.Owner.UNREADABLE
              && file.size() > 0
              && sweep.isOld(file)) {
            throw first.refusal(
                "its folder holds %s, which cannot be read and may be another table's. Repair or remove it"
                    .formatted(file.location()));
          }
        });
  }
}
