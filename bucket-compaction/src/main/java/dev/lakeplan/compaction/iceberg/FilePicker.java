package dev.lakeplan.compaction.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.compaction.internal.SizeTiers;
import dev.lakeplan.compaction.spi.CompactionSpec;
import dev.lakeplan.planner.ShardPruner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Chooses which of a bucket's files to rewrite.
 *
 * <p>A core set is rewritten whole or not at all. Sets with the same specs merge shard by shard,
 * and stay a core set. Where a bucket has sets of several kinds, no spec is true of them all, and
 * they become plain files. So do sets whose rows are sorted across files, or move to another spec.
 */
record FilePicker(CompactionSpec spec, Ordering ordering) {
  private static final double OVERSIZED = 1.8;

  /** A file's headers alone can outweigh a tiny target, so nothing under this is split. */
  private static final long NEVER_OVERSIZED = 64 << 10;

  /** The share of a file's or a bucket's rows from which a schedule finds a rewrite worth it. */
  private static final double LARGE_SHARE = 0.3;

  /** Readers open every delete file, however few rows it has. */
  private static final int MAX_DELETE_FILES = 250;

  /**
   * Files that are rewritten together.
   *
   * @param byShard the same files by their shard; empty if they become plain files
   */
  record Unit(List<Candidate> files, Collection<List<Candidate>> byShard) {}

  record Pick(List<Unit> units, Optional<String> warning) {}

  /** Whether some choice could include the file. */
  boolean isCandidate(Candidate file, BucketFiles bucket) {
    return bucket.moves || ordering.requested() || file.shard != null || isUntidy(List.of(file));
  }

  /**
   * Chooses among a bucket's files.
   *
   * @param stays tells the files that must not be rewritten, which keep their core sets too
   */
  Pick pick(BucketFiles bucket, Predicate<Candidate> stays) {
    // Oldest first, so that rows stay near the order in which they came.
    bucket.candidates.sort(Comparator.comparingLong(file -> file.sequence));
    List<List<Candidate>> groups = new ArrayList<>();
    Map<String, List<Candidate>> byLoad = new TreeMap<>();
    for (Candidate file : bucket.candidates) {
      if (file.shard == null) {
        groups.add(List.of(file));
      } else {
        byLoad.computeIfAbsent(file.shard.load(), load -> new ArrayList<>()).add(file);
      }
    }
    groups.addAll(byLoad.values());
    boolean whole = bucket.moves || (ordering.requested() && spec.manual());
    groups.removeIf(group -> group.stream().anyMatch(stays) || !(whole || isUntidy(group)));
    boolean lacksShards = groups.removeIf(group -> !isComplete(group));
    List<Unit> units;
    if (whole) {
      List<Candidate> all = groups.stream().flatMap(List::stream).toList();
      boolean gains =
          (bucket.moves && !all.isEmpty())
              || all.stream().anyMatch(file -> file.run != all.get(0).run)
              || gainsByPacking(all.stream().filter(file -> isUntidy(List.of(file))).toList());
      units = gains ? List.of(new Unit(all, List.of())) : List.of();
    } else {
      units = pack(spec.manual() ? groups : worthAScheduledRun(groups, bucket));
    }
    return new Pick(
        units,
        Optional.of("Core sets that lack a shard stay as they are, so that the loss still shows")
            .filter(warning -> lacksShards));
  }

  /** Takes single plain files, and core sets. */
  private List<Unit> pack(List<List<Candidate>> groups) {
    List<List<Candidate>> sets =
        groups.stream().filter(group -> group.get(0).shard != null).toList();
    Set<Set<String>> kinds =
        sets.stream()
            .map(set -> set.stream().map(file -> shardOf(file).spec()).collect(Collectors.toSet()))
            .collect(Collectors.toSet());
    boolean keepsShards =
        kinds.size() == 1 && !kinds.iterator().next().contains("") && !ordering.requested();
    List<Unit> units = new ArrayList<>(keepsShards ? merged(sets) : List.of());
    List<Candidate> plain =
        groups.stream()
            .flatMap(List::stream)
            .filter(file -> file.shard == null || !keepsShards)
            .toList();
    if (gainsByPacking(plain)) {
      units.add(new Unit(plain, List.of()));
    }
    return units;
  }

  private boolean gainsByPacking(List<Candidate> files) {
    return files.stream().anyMatch(this::isFlawed)
        || files.size() > Math.ceil((double) Candidate.bytesOf(files) / spec.targetFileBytes());
  }

  private static ShardPruner.Shard shardOf(Candidate file) {
    return requireNonNull(file.shard);
  }

  private static boolean isComplete(List<Candidate> group) {
    return group.get(0).shard == null
        || group.stream().map(file -> shardOf(file).partitionNum()).distinct().count()
            == shardOf(group.get(0)).numCorePartitions();
  }

  /** Packs core sets together while their shards stay within the target on average. */
  private List<Unit> merged(List<List<Candidate>> sets) {
    List<List<Candidate>> bins = new ArrayList<>();
    for (List<Candidate> set : sets) {
      bins.stream()
          .filter(
              bin ->
                  (Candidate.bytesOf(bin) + Candidate.bytesOf(set)) / set.size()
                      <= spec.targetFileBytes())
          .findFirst()
          .ifPresentOrElse(bin -> bin.addAll(set), () -> bins.add(new ArrayList<>(set)));
    }
    return bins.stream()
        .map(
            bin ->
                new Unit(
                    bin,
                    bin.stream()
                        .collect(Collectors.groupingBy(file -> shardOf(file).spec()))
                        .values()))
        .filter(
            unit ->
                unit.files().stream().anyMatch(this::isFlawed)
                    || unit.files().size() > unit.byShard().size())
        .toList();
  }

  private boolean isUntidy(List<Candidate> group) {
    return isSmall(group) || group.stream().anyMatch(this::isFlawed);
  }

  private boolean isSmall(List<Candidate> group) {
    return Candidate.bytesOf(group) / group.size()
        < spec.targetFileBytes() - spec.targetFileBytes() / 4;
  }

  /** Whether a file gains by a rewrite even on its own. */
  private boolean isFlawed(Candidate file) {
    return file.deleteFiles > 0 || file.run == Ordering.UNSORTED || mustBeRewritten(file);
  }

  private boolean mustBeRewritten(Candidate file) {
    return spec.layout().force()
        || (file.shard == null
            && !spec.layout().keepsLarge()
            && file.rows > 1
            && file.bytes > Math.max(NEVER_OVERSIZED, OVERSIZED * spec.targetFileBytes()));
  }

  /** A schedule runs again and again, so it must not rewrite much for the sake of little. */
  private List<List<Candidate>> worthAScheduledRun(
      List<List<Candidate>> groups, BucketFiles bucket) {
    long unsortedRows =
        groups.stream()
            .flatMap(List::stream)
            .filter(file -> file.run == Ordering.UNSORTED)
            .mapToLong(file -> file.rows)
            .sum();
    boolean sortsSmallFiles = unsortedRows >= LARGE_SHARE * bucket.rows;
    Predicate<List<Candidate>> isDue =
        group ->
            hasCostlyDeletes(group)
                || group.stream().anyMatch(this::mustBeRewritten)
                || ((sortsSmallFiles || !isSmall(group))
                    && group.stream().anyMatch(file -> file.run == Ordering.UNSORTED));
    long largest =
        SizeTiers.largestToMerge(
            groups.stream().filter(this::isSmall).mapToLong(Candidate::rowsOf).toArray());
    return groups.stream()
        .filter(isDue.or(group -> isSmall(group) && Candidate.rowsOf(group) <= largest))
        .toList();
  }

  private static boolean hasCostlyDeletes(List<Candidate> group) {
    long deleteRows = group.stream().mapToLong(file -> file.deleteRows).max().orElse(0);
    long files = group.stream().mapToLong(file -> file.deleteFiles).max().orElse(0);
    return files >= MAX_DELETE_FILES
        || (files > 0 && deleteRows * group.size() >= LARGE_SHARE * Candidate.rowsOf(group));
  }
}
