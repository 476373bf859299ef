package dev.lakeplan.paimon;

import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.Changelog;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of some files a Paimon table's snapshots, tags, changelogs and branches reach. Paimon
 * names each file uniquely. Unlike Paimon's own clean-up, it stops at a manifest that is missing.
 */
final class ReachedFiles {
  private static final int MAX_ATTEMPTS = 5;

  /** An entry of a manifest, with those of its files that are asked about. */
  private record Mention(FileEntry.Identifier entry, boolean adds, List<String> names) {}

  private final Set<String> asked;
  private final Set<String> reached = new HashSet<>();
  private final Map<String, List<Mention>> manifests = new HashMap<>();
  private final Set<String> indexManifests = new HashSet<>();

  private ReachedFiles(Set<String> asked) {
    this.asked = asked;
  }

  /**
   * Returns the names that are reached. A writer may expire snapshots while they are read, and the
   * search then starts again.
   *
   * @param retained tells which snapshots of the main branch count
   */
  static Set<String> among(Set<Location> files, PaimonTable table, LongPredicate retained) {
    Set<String> names = files.stream().map(Location::name).collect(Collectors.toSet());
    for (int attempt = 1; !names.isEmpty(); attempt++) {
      try {
        ReachedFiles search = new ReachedFiles(names);
        FileStoreTable main = table.latest();
        search.addBranch(main, retained);
        for (String branch : main.branchManager().branches()) {
          search.addBranch(main.switchToBranch(branch), id -> true);
        }
        return search.reached;
      } catch (IOException | RuntimeException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw unreadable(table, e);
        }
      }
    }
    return Set.of();
  }

  static UnsafeDeletionException unreadable(PaimonTable table, Exception failure) {
    Throwable cause = failure;
    while (cause.getCause() != null && !(cause instanceof IOException)) {
      cause = cause.getCause();
    }
    return new UnsafeDeletionException(
        table.name(), "its metadata cannot be read. " + cause.getMessage(), failure);
  }

  /**
   * The snapshots are listed, and tags are read after them, since a tag is made from a snapshot.
   */
  private void addBranch(FileStoreTable branch, LongPredicate retained) throws IOException {
    for (long id : branch.snapshotManager().snapshotIdStream().toList()) {
      if (retained.test(id)) {
        add(branch, branch.snapshotManager().tryGetSnapshot(id), true);
      }
    }
    for (Snapshot tag : branch.tagManager().taggedSnapshots()) {
      add(branch, tag, false);
    }
    for (Changelog changelog : branch.changelogManager().safelyGetAllChangelogs()) {
      String list = changelog.changelogManifestList();
      addList(branch, list != null ? list : changelog.deltaManifestList(), new HashMap<>())
          .values()
          .forEach(reached::addAll);
    }
  }

  /** A tag keeps no changelog. */
  private void add(FileStoreTable branch, Snapshot snapshot, boolean withChangelog)
      throws IOException {
    Map<FileEntry.Identifier, List<String>> live = new HashMap<>();
    checkWhole(branch, snapshot.baseManifestList(), snapshot.baseManifestListSize());
    checkWhole(branch, snapshot.deltaManifestList(), snapshot.deltaManifestListSize());
    addList(branch, snapshot.baseManifestList(), live);
    addList(branch, snapshot.deltaManifestList(), live).values().forEach(reached::addAll);
    if (withChangelog
        && snapshot.changelogManifestList() != null
        && hasList(branch, snapshot.changelogManifestList())) {
      addList(branch, snapshot.changelogManifestList(), new HashMap<>())
          .values()
          .forEach(reached::addAll);
    }
    Stream.ofNullable(snapshot.statistics()).forEach(reached::add);
    String index = snapshot.indexManifest();
    if (index != null && indexManifests.add(index)) {
      reached.add(index);
      branch
          .store()
          .newIndexFileHandler()
          .readManifestWithIOException(index)
          .forEach(entry -> reached.add(entry.indexFile().fileName()));
    }
  }

  private static void checkWhole(FileStoreTable branch, String list, @Nullable Long size)
      throws IOException {
    if (!PaimonManifests.isWhole(branch, list, size)) {
      throw new IOException("manifest/" + list + " is truncated");
    }
  }

  /** A branch starts with a copy of a tag's snapshot, whose changelog may have expired. */
  private static boolean hasList(FileStoreTable branch, String list) throws IOException {
    return branch.snapshotManager().branch().equals("main")
        || branch.fileIO().exists(branch.store().pathFactory().toManifestListPath(list));
  }

  /** Applies a list's entries to the live ones, in their order. */
  private Map<FileEntry.Identifier, List<String>> addList(
      FileStoreTable branch, String list, Map<FileEntry.Identifier, List<String>> live)
      throws IOException {
    reached.add(list);
    for (ManifestFileMeta manifest :
        branch.store().manifestListFactory().create().readWithIOException(list)) {
      reached.add(manifest.fileName());
      for (Mention each : mentionsIn(branch, manifest)) {
        if (each.adds()) {
          live.put(each.entry(), each.names());
        } else {
          live.remove(each.entry());
        }
      }
    }
    return live;
  }

  private List<Mention> mentionsIn(FileStoreTable branch, ManifestFileMeta manifest)
      throws IOException {
    List<Mention> known = manifests.get(manifest.fileName());
    if (known != null) {
      return known;
    }
    List<ManifestEntry> entries =
        branch.store().manifestFileFactory().create().readWithIOException(manifest.fileName());
    if (entries.size() != manifest.numAddedFiles() + manifest.numDeletedFiles()) {
      throw new IOException("manifest/" + manifest.fileName() + " is truncated");
    }
    List<Mention> found = new ArrayList<>();
    for (ManifestEntry entry : entries) {
      List<String> names =
          Stream.concat(Stream.of(entry.file().fileName()), entry.file().extraFiles().stream())
              .filter(asked::contains)
              .toList();
      if (!names.isEmpty()) {
        found.add(new Mention(entry.identifier(), entry.kind() == FileKind.ADD, names));
      }
    }
    manifests.put(manifest.fileName(), found);
    return found;
  }
}
