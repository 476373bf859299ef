package dev.lakeplan.compaction.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.internal.Cores;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Turns a snapshot's manifests into those of the compaction's snapshot. What it has written for one
 * attempt serves the next, as long as the manifests that it replaces are still in the table.
 */
final class ManifestEdits {
  private static final int PARALLEL_WRITES = 8;

  /** Neighbouring manifests that lose files, which become one. */
  private static final class Merge {
    final List<ManifestFile> inputs = new ArrayList<>();
    long bytes;
    NewManifests.@Nullable Written output;
  }

  /**
   * The next snapshot's manifests.
   *
   * @param kept the paths of those that its parent has too
   */
  record Edited(List<ManifestFile> manifests, Set<String> kept, SnapshotSummary.Builder summary) {}

  private final NewManifests writer;
  private final Replacements replacements;
  private final Predicate<ContentFile<?>> removes;
  private final List<Merge> merges = new ArrayList<>();
  private int conflicts;
  private NewManifests.@Nullable Written added;
  private NewManifests.@Nullable Written addedDeletes;
  private List<DeleteFile> carried = List.of();

  ManifestEdits(NewManifests writer, Replacements replacements, Predicate<ContentFile<?>> removes) {
    this.writer = writer;
    this.replacements = replacements;
    this.removes = removes;
  }

  /**
   * Writes whatever is missing.
   *
   * @param losing the paths of the listed manifests that lose files
   * @param deletes the delete files to add
   */
  Edited apply(
      List<ManifestFile> listed, Set<String> losing, List<DeleteFile> deletes, TableMetadata base) {
    if (added == null || conflicts != replacements.conflicts()) {
      merges.clear();
      added = writer.adding(replacements.standing(), replacements.pinned.sequenceNumber(), base);
      conflicts = replacements.conflicts();
    }
    if (addedDeletes == null || !deletes.equals(carried)) {
      addedDeletes = writer.addingDeletes(deletes, base);
      carried = deletes;
    }
    Map<String, Merge> byInput = merge(listed, losing, base);
    Edited edited = new Edited(new ArrayList<>(), new HashSet<>(), SnapshotSummary.builder());
    Set<NewManifests.Written> used = Collections.newSetFromMap(new IdentityHashMap<>());
    Consumer<NewManifests.Written> use =
        written -> {
          if (used.add(written)) {
            edited.manifests().addAll(written.manifests());
            edited.summary().merge(written.summary());
          }
        };
    use.accept(added);
    use.accept(addedDeletes);
    for (ManifestFile manifest : listed) {
      Merge merge = byInput.get(manifest.path());
      if (merge != null) {
        use.accept(requireNonNull(merge.output));
      } else if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
        edited.manifests().add(manifest);
        edited.kept().add(manifest.path());
      }
    }
    edited
        .summary()
        .set(
            SnapshotSummary.CREATED_MANIFESTS_COUNT,
            "" + (edited.manifests().size() - edited.kept().size()));
    edited.summary().set(SnapshotSummary.KEPT_MANIFESTS_COUNT, "" + edited.kept().size());
    edited.summary().set(SnapshotSummary.REPLACED_MANIFESTS_COUNT, "" + byInput.size());
    return edited;
  }

  /** Returns the merge that each manifest goes into, by its path. */
  private Map<String, Merge> merge(
      List<ManifestFile> listed, Set<String> losing, TableMetadata base) {
    merges.removeIf(
        merge ->
            merge.output == null
                || !merge.inputs.stream().map(ManifestFile::path).allMatch(losing::contains));
    Map<String, Merge> byInput = new HashMap<>();
    merges.forEach(merge -> merge.inputs.forEach(input -> byInput.put(input.path(), merge)));
    int known = merges.size();
    Map<List<Object>, Merge> open = new HashMap<>();
    for (ManifestFile manifest : listed) {
      if (losing.contains(manifest.path()) && !byInput.containsKey(manifest.path())) {
        List<Object> kind = List.of(manifest.partitionSpecId(), manifest.content());
        Merge merge = open.get(kind);
        if (merge == null || merge.bytes + manifest.length() > writer.targetBytes()) {
          merge = new Merge();
          open.put(kind, merge);
          merges.add(merge);
        }
        merge.inputs.add(manifest);
        merge.bytes += manifest.length();
        byInput.put(manifest.path(), merge);
      }
    }
    Workers.forEach(
        merges.subList(known, merges.size()),
        Math.min(PARALLEL_WRITES, Cores.available()),
        () -> merge -> merge.output = writer.merging(merge.inputs, base, removes));
    return byInput;
  }
}
