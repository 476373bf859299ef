package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.planner.UnreadableMetadataException;
import dev.lakeplan.planner.core.internal.column.Bounds;
import dev.lakeplan.planner.core.internal.column.ColumnStats;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.internal.Weighed;
import java.io.IOException;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread's view of one manifest's index. It loads the parts that it is asked for. */
public final class IndexedManifest {
  private static final Logger LOG = LoggerFactory.getLogger(IndexedManifest.class);

  /** Leaves a function that needs a manifest from disk or storage, where it must not wait. */
  static final class NotAtHand extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private NotAtHand() {
      super(null, null, false, false);
    }
  }

  private record Kind<T extends Weighed>(int code, Class<T> type) {
    long partName(int number) {
      return ((long) number << Byte.SIZE) | code;
    }
  }

  private static final Kind<Entries> ENTRIES = new Kind<>(0, Entries.class);
  private static final Kind<Partitions> PARTITIONS = new Kind<>(1, Partitions.class);
  private static final Kind<FilePage> PAGE = new Kind<>(2, FilePage.class);
  private static final Kind<ColumnStats> STATS = new Kind<>(3, ColumnStats.class);
  private static final Kind<Bounds> BOUNDS = new Kind<>(4, Bounds.class);
  private static final Kind<Bounds> SUMMARY = new Kind<>(5, Bounds.class);

  private interface Loader<T> {
    T load(StoredIndex image) throws IOException;
  }

  private final ManifestIndex index;
  private final Manifest manifest;
  private final ManifestAccess access;
  private final boolean mayWait;

  private @Nullable StoredIndex image;
  private @Nullable Entries entries;
  private @Nullable Partitions partitions;
  private @Nullable FilePage page;
  private int pageNumber;
  private @Nullable Bounds bounds;
  private int boundsField;
  private @Nullable Reading boundsReading;
  private boolean missed;
  private boolean keepsPages;

  IndexedManifest(ManifestIndex index, Manifest manifest, ManifestAccess access, boolean mayWait) {
    this.index = index;
    this.manifest = manifest;
    this.access = access;
    this.mayWait = mayWait;
    this.keepsPages = manifest.listed().holdsDeletes();
  }

  /** Has this view keep the pages that it reads, since they will be wanted again at once. */
  public IndexedManifest keepingPages() {
    keepsPages = true;
    return this;
  }

  public Manifest manifest() {
    return manifest;
  }

  /** Whether this view had to read the manifest from storage. */
  boolean missed() {
    return missed;
  }

  public ListedManifest listed() {
    return manifest.listed();
  }

  public Entries entries() {
    if (entries == null) {
      entries =
          part(
              ENTRIES,
              0,
              null,
              from ->
                  new Entries(from.layout().entryCount(), from.chunk(IndexLayout.ENTRIES_CHUNK)));
    }
    return entries;
  }

  /** The partition tuples, after checking that they are of the spec that the list names. */
  public Partitions partitions(PartitionSpec spec) {
    if (partitions == null) {
      partitions =
          part(
              PARTITIONS,
              0,
              null,
              from -> Partitions.read(from.chunk(IndexLayout.PARTITIONS_CHUNK)));
      for (PartitionField field : spec.fields()) {
        if (!partitions.byFieldId().containsKey(field.fieldId())
            && !field.transform().isVoid()
            && spec.schema().findField(field.sourceId()) != null) {
          throw new UnreadableMetadataException(
              manifest.path(),
              "it lacks the partition field " + field.name() + " of spec " + spec.specId(),
              null);
        }
      }
    }
    return partitions;
  }

  /** Moves a row to an entry's file. */
  public FileRow file(int entry, FileRow row) {
    int number = entry / FilePage.ENTRIES;
    if (page == null || pageNumber != number) {
      page =
          part(PAGE, number, null, from -> new FilePage(from.chunk(IndexLayout.pageChunk(number))));
      pageNumber = number;
    }
    return row.moveTo(page, entry % FilePage.ENTRIES);
  }

  /** A table column's statistics, as written. */
  public ColumnStats stats(int fieldId) {
    return part(STATS, fieldId, null, from -> readStats(from, fieldId));
  }

  /** What a table column's statistics prove about each entry. */
  public Bounds bounds(int fieldId, Reading reading) {
    if (bounds == null || boundsField != fieldId || !reading.equals(boundsReading)) {
      bounds = part(BOUNDS, fieldId, reading, from -> Bounds.of(readStats(from, fieldId), reading));
      boundsField = fieldId;
      boundsReading = reading;
    }
    return bounds;
  }

  /** What a table column's statistics prove about all entries together, as one row. */
  public Bounds summary(int fieldId, Reading reading) {
    return part(
        SUMMARY,
        fieldId,
        reading,
        from ->
            from.layout().hasUncounted()
                ? Bounds.of(ColumnStats.absent(1), reading)
                : Bounds.of(readStats(from, fieldId), reading).summary());
  }

  /** A manifest's {@link #summary}, if it is on the heap. */
  public static @Nullable Bounds residentSummary(Manifest manifest, int fieldId, Reading reading) {
    return (Bounds) manifest.parts().find(SUMMARY.partName(fieldId), reading);
  }

  private static ColumnStats readStats(StoredIndex from, int fieldId) throws IOException {
    int chunk = from.layout().statsChunk(fieldId);
    int rows = from.layout().entryCount();
    return chunk < 0 ? ColumnStats.absent(rows) : ColumnStats.read(rows, from.chunk(chunk));
  }

  private <T extends Weighed> T part(
      Kind<T> kind, int number, @Nullable Reading reading, Loader<T> loader) {
    long name = kind.partName(number);
    T part = kind.type().cast(manifest.parts().find(name, reading));
    if (part == null) {
      part = load(loader);
      if (isWorthKeeping(kind)) {
        manifest.parts().add(name, reading, part);
      }
    }
    return part;
  }

  /**
   * A page of data files is quick to read again, and scattered matches touch thousands of them
   * once. They must not push out the bounds that every scan needs.
   */
  private boolean isWorthKeeping(Kind<?> kind) {
    return !kind.equals(PAGE) || keepsPages || index.heap().hasRoom();
  }

  private <T> T load(Loader<T> loader) {
    if (image == null) {
      image =
          mayWait
              ? index.image(manifest, access, () -> missed = true)
              : index.imageAtHand(manifest);
    }
    T part = tryLoad(loader);
    if (part != null) {
      return part;
    }
    if (!mayWait) {
      throw new NotAtHand();
    }
    if (image != null && image.layout().isDraft()) {
      image = index.finish(manifest, access.io(), () -> missed = true);
      part = tryLoad(loader);
      if (part != null) {
        return part;
      }
    }
    image = index.rebuild(manifest, access.io(), () -> missed = true);
    try {
      return loader.load(image);
    } catch (IOException e) {
      throw new IllegalStateException("A new index does not read back", e);
    }
  }

  private <T> @Nullable T tryLoad(Loader<T> loader) {
    try {
      return image == null ? null : loader.load(image);
    } catch (IOException e) {
      LOG.debug("Cannot use the index of {}: {}", manifest.path(), e.toString());
      return null;
    }
  }
}
