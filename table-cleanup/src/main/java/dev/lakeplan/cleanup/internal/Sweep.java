package dev.lakeplan.cleanup.internal;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.cleanup.Deleted;
import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.PendingFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the clean-ups of all formats share: one listing of a table's folder, and the deletion of
 * those files that the format then finds unused. Paths are relative to the folder.
 *
 * <p>A file or folder whose name starts with a dot or an underscore belongs to some tool, and
 * stays. That spares Lakeplan's own indexes and positions, too. The exceptions are temporary files.
 */
public final class Sweep implements AutoCloseable {
  private static final Pattern STAGED_LOAD =
      Pattern.compile("_lakeplan/lakeplan-load-\\p{XDigit}{16}/.*");
  private static final Pattern CHECKSUM = Pattern.compile("(.*/|)\\.([^/]+)\\.crc");
  private static final int MAX_EXAMPLES = 100;

  /** A few strays can be most of a tiny table, which is no sign of a mistake. */
  private static final int ALWAYS_PLAUSIBLE_FILES = 10;

  private final String table;
  private final FileIO storage;
  private final Location root;
  private final CleanRequest request;
  private final Progress progress;
  private final Predicate<String> isData;
  private final Instant cutOff;
  private final NameSet listed = new NameSet();
  private final FileList old;
  private final FileList recent;
  private final FileList leftovers;
  private final FileList checksums;
  private long listedFiles;
  private long recentLeftovers;
  private Deleted data = Deleted.NONE;

  /** The predicate tells the files that hold rows from metadata. */
  public Sweep(
      String table,
      FileIO storage,
      Location root,
      Predicate<String> isData,
      CleanRequest request,
      Workspace workspace,
      Progress progress) {
    this.table = table;
    this.storage = storage;
    this.root = root;
    this.isData = isData;
    this.request = request;
    this.progress = progress;
    this.cutOff = Instant.now().minus(request.olderThan());
    this.old = new FileList(workspace);
    this.recent = new FileList(workspace);
    this.leftovers = new FileList(workspace);
    this.checksums = new FileList(workspace);
  }

  /** Whether a file was surely written before a time. Some storage gives no time at all. */
  public static boolean isOlder(FileStatus file, Instant time) {
    Instant modified = file.modified();
    return modified != null && modified.isAfter(Instant.EPOCH) && modified.isBefore(time);
  }

  public boolean isOld(FileStatus file) {
    return isOlder(file, cutOff);
  }

  /** Lists the folder, and shows every file to the format. */
  public void list(BiConsumer<String, FileStatus> visitor) {
    int start = root.path().length() + (root.path().endsWith("/") ? 0 : 1);
    try {
      storage.listRecursively(
          root,
          file -> {
            if (!root.contains(file.location()) || file.location().equals(root)) {
              throw new UnsafeDeletionException(
                  table, "the listing of " + root + " holds " + file.location(), null);
            }
            String path = file.location().path().substring(start);
            visitor.accept(path, file);
            add(path, file);
            progress.report("Files listed", ++listedFiles, 0);
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private void add(String path, FileStatus file) {
    listed.add(path);
    String name = file.location().name();
    if (path.startsWith(".lakeplan/") || path.contains("/.lakeplan/")) {
      return;
    }
    if (name.startsWith(PendingFile.TEMPORARY_PREFIX) || STAGED_LOAD.matcher(path).matches()) {
      if (isOld(file)) {
        leftovers.add(path, file.size());
      } else {
        recentLeftovers++;
      }
    } else if (!isHidden(path)) {
      (isOld(file) ? old : recent).add(path, file.size());
      data = isData.test(path) ? data.plus(new Deleted(1, file.size())) : data;
    } else if (isOld(file) && CHECKSUM.matcher(path).matches()) {
      checksums.add(path, file.size());
    }
  }

  /** A partition's folder may have any name. */
  private static boolean isHidden(String path) {
    for (int start = 0, end; start < path.length(); start = end + 1) {
      end = path.indexOf('/', start);
      boolean marked = path.charAt(start) == '.' || path.charAt(start) == '_';
      if (end < 0) {
        return marked && !path.endsWith(".tmp");
      } else if (marked && !path.substring(start, end).contains("=")) {
        return true;
      }
    }
    return false;
  }

  /** Whether the listing held a path. */
  public boolean wasListed(String path) {
    return listed.contains(path);
  }

  /** Deletes the old files that the format finds unused, unless they are too many to be true. */
  public CleanReport delete(Predicate<String> isUnused, List<String> formatsWarnings) {
    List<String> warnings = new ArrayList<>(formatsWarnings);
    List<String> examples = new ArrayList<>();
    Deleted lostData = Deleted.NONE;
    BitSet unused = new BitSet();
    for (int i = 0; i < old.size(); i++) {
      FileList.Entry file = old.get(i);
      if (isUnused.test(file.path())) {
        unused.set(i);
        lostData =
            isData.test(file.path()) ? lostData.plus(new Deleted(1, file.bytes())) : lostData;
      }
    }
    implausible(lostData)
        .ifPresent(
            reason -> {
              if (!request.dryRun()) {
                throw new UnsafeDeletionException(table, reason, null);
              }
              warnings.add("A real run would be refused: " + reason);
            });
    Stream.concat(unused.stream().mapToObj(old::get), leftovers.stream())
        .limit(MAX_EXAMPLES)
        .forEach(file -> examples.add(root.resolve(file.path()).toString()));
    Deleter deleter = new Deleter(storage, request.dryRun(), progress);
    Deleted orphans =
        deleter
            .delete(old, unused::get, root::resolve)
            .plus(
                deleter.delete(
                    checksums, i -> !hasItsFile(checksums.get(i).path()), root::resolve));
    return new CleanReport(
        table,
        request.dryRun(),
        listedFiles,
        orphans,
        deleter.delete(leftovers, i -> true, root::resolve),
        recentLeftovers + recent.stream().map(FileList.Entry::path).filter(isUnused).count(),
        List.copyOf(examples),
        List.copyOf(warnings));
  }

  private boolean hasItsFile(String checksum) {
    return listed.contains(CHECKSUM.matcher(checksum).replaceFirst("$1$2"));
  }

  /**
   * A killed compaction leaves many bytes, and a failing writer many files. Both are suspicious.
   */
  private Optional<String> implausible(Deleted lost) {
    boolean plausible =
        request.force()
            || lost.files() <= ALWAYS_PLAUSIBLE_FILES
            || 2 * lost.files() <= data.files()
            || 2 * lost.bytes() < data.bytes();
    return plausible
        ? Optional.empty()
        : Optional.of(
            "%d of the %d data files in its folder look unused, which is more than half. Check them with a dry run, and if that is true, run clean with --force"
                .formatted(lost.files(), data.files()));
  }

  @Override
  public void close() {
    try (old;
        recent;
        leftovers) {
      checksums.close();
    }
  }
}
