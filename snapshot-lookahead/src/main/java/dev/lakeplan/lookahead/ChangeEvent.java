package dev.lakeplan.lookahead;

import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileChanges;

/**
 * A snapshot that overwrote or deleted rows, from a stream that {@linkplain
 * StreamOptions#withEmitChanges emits} those. It is no {@link StreamEvent}, so that a switch over
 * that sealed type stays complete.
 *
 * @param <F> a file to read
 * @param commit the snapshot
 * @param files what it did to the table's files
 * @param cursor where to go on once they are read
 */
public record ChangeEvent<F>(Commit commit, FileChanges<F> files, String cursor) {}
