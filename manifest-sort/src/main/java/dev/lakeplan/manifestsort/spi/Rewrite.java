package dev.lakeplan.manifestsort.spi;

import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;

/** New manifests, on their way to replacing old ones in one commit. */
public interface Rewrite extends AutoCloseable {
  /**
   * Writes entries in order, into manifests of about the target size.
   *
   * @param section the manifests that they come from, all of one group
   * @param leastBytes the size that all but the last must reach
   * @param entries each as {@link Entries#encode} gave it, and valid until the next is taken
   */
  void write(List<Manifest> section, long leastBytes, Iterator<ByteBuffer> entries);

  /**
   * Commits on top of whatever else was committed meanwhile.
   *
   * @return the new snapshot's id
   * @throws RewriteConflictException if a commit has changed what the old manifests mean
   */
  long commit(List<Manifest> replaced);

  /** Deletes what was written, unless it was committed or may have been. */
  @Override
  void close();
}
