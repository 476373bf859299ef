package dev.lakeplan.fileio.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.fileio.FileExistsException;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.WriteMode;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every {@link FileIO} must do. Extend it, and give it a backend that runs against the real
 * storage. It needs JUnit Jupiter and AssertJ.
 */
public abstract class FileIOConformance {
  private Location directory;

  /** The backend under test. */
  protected abstract FileIO io();

  /** A location under which the tests may write. Each uses a new directory there. */
  protected abstract Location root();

  /** The size of a file that the backend must write in several parts. */
  protected int largeFileBytes() {
    return 3 << 20;
  }

  @BeforeEach
  final void chooseDirectory() {
    directory = root().resolve(UUID.randomUUID().toString());
  }

  /** A location in this test's own directory. */
  protected final Location file(String name) {
    return directory.resolve(name);
  }

  /** Bytes that are the same for the same size. */
  protected static byte[] content(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  private byte[] read(Location file, long offset, long length) throws IOException {
    try (InputStream in = io().read(file, offset, length)) {
      return in.readAllBytes();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 70_000})
  final void readsBackWhatWasWritten(int size) throws IOException {
    io().replace(file("a/b/c"), content(size));
    assertThat(io().read(file("a/b/c"))).isEqualTo(content(size));
    assertThat(read(file("a/b/c"), 0, FileIO.TO_END)).isEqualTo(content(size));
  }

  @Test
  final void streamsALargeFileInOddPieces() throws IOException {
    byte[] content = content(largeFileBytes());
    try (PendingFile out = io().write(file("large"), WriteMode.CREATE)) {
      out.write(content[0]);
      for (int at = 1; at < content.length; at += 99_991) {
        out.write(content, at, Math.min(99_991, content.length - at));
      }
      out.commit();
    }
    assertThat(Arrays.equals(io().read(file("large")), content)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "0,10,10",
    "5,1,1",
    "90,10,10",
    "90,50,10",
    "7,0,0",
    "100,5,0",
    "150,5,0",
    "40,9223372036854775807,60"
  })
  final void aRangeEndsWhereItOrTheFileDoes(int offset, long length, int expected)
      throws IOException {
    io().replace(file("f"), content(100));
    int from = Math.min(offset, 100);
    assertThat(read(file("f"), offset, length))
        .isEqualTo(Arrays.copyOfRange(content(100), from, from + expected));
  }

  @Test
  final void aStreamReadsSingleBytesAndSkips() throws IOException {
    io().replace(file("f"), new byte[] {1, -2, 3, 4});
    try (InputStream in = io().read(file("f"), 1, 3)) {
      assertThat(in.read()).isEqualTo(254);
      in.skipNBytes(1);
      assertThat(in.read()).isEqualTo(4);
      assertThat(in.read()).isEqualTo(-1);
    }
  }

  @Test
  final void aMissingFileIsAnErrorThatNamesIt() throws IOException {
    io().replace(file("directory/f"), content(1));
    assertMissing(file("missing"));
    assertMissing(file("directory"));
  }

  @Test
  protected void aLocationBelowAFileIsMissing() throws IOException {
    io().replace(file("f"), content(1));
    assertMissing(file("f/below"));
  }

  private void assertMissing(Location missing) throws IOException {
    assertThatThrownBy(() -> io().read(missing))
        .isInstanceOf(MissingFileException.class)
        .hasMessageContaining(missing.toString());
    assertThatThrownBy(() -> read(missing, 3, 0)).isInstanceOf(MissingFileException.class);
    assertThat(io().stat(missing)).isEmpty();
  }

  @Test
  final void statGivesSizeAndTime() throws IOException {
    io().replace(file("f"), content(12));
    FileStatus status = io().stat(file("f")).orElseThrow();
    assertThat(status.location()).isEqualTo(file("f"));
    assertThat(status.size()).isEqualTo(12);
    assertThat(Duration.between(status.modified(), Instant.now()).abs())
        .isLessThan(Duration.ofHours(1));
  }

  @ParameterizedTest
  @EnumSource(WriteMode.class)
  final void nothingShowsBeforeACommitOrAfterACloseWithoutOne(WriteMode mode) throws IOException {
    try (PendingFile out = io().write(file("f"), mode)) {
      out.write(content(largeFileBytes()));
      out.flush();
      assertThat(io().stat(file("f"))).isEmpty();
      assertThat(io().list(directory, null, 10).files()).isEmpty();
    }
    assertThat(io().stat(file("f"))).isEmpty();
    assertThat(io().list(directory, null, 10).files()).isEmpty();
  }

  @Test
  final void anAbandonedReplacementKeepsTheOldContent() throws IOException {
    io().replace(file("f"), content(5));
    try (PendingFile out = io().write(file("f"), WriteMode.REPLACE)) {
      out.write(content(6));
    }
    assertThat(io().read(file("f"))).isEqualTo(content(5));
  }

  @Test
  final void createIfAbsentLeavesAnExistingFileAlone() throws IOException {
    assertThat(io().createIfAbsent(file("f"), content(5))).isTrue();
    assertThat(io().createIfAbsent(file("f"), content(6))).isFalse();
    assertThat(io().createIfAbsent(file("f"), content(5))).isFalse();
    assertThat(io().read(file("f"))).isEqualTo(content(5));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  final void aStreamedCreateLosesToAFileThatAppearedMeanwhile(boolean large) throws IOException {
    try (PendingFile out = io().write(file("f"), WriteMode.CREATE)) {
      out.write(content(large ? largeFileBytes() : 9));
      io().replace(file("f"), content(5));
      assertThatThrownBy(out::commit)
          .isInstanceOf(FileExistsException.class)
          .hasMessageContaining(file("f").toString());
    }
    assertThat(io().read(file("f"))).isEqualTo(content(5));
  }

  @Test
  protected void ofRacingCreatorsExactlyOneWins() throws Exception {
    for (int round = 0; round < 5; round++) {
      Location file = file("race-" + round);
      List<Boolean> won = together(6, writer -> io().createIfAbsent(file, content(100 + writer)));
      assertThat(won).containsOnlyOnce(true);
      assertThat(io().read(file)).isEqualTo(content(100 + won.indexOf(true)));
    }
  }

  @Test
  protected void aReaderSeesAReplacedFileWholeOrNotYet() throws Exception {
    Location file = file("f");
    io().replace(file, content(50_000));
    together(
        3,
        thread -> {
          for (int i = 0; i < 20; i++) {
            if (thread == 0) {
              io().replace(file, content(50_000 + i));
            } else {
              byte[] seen = io().read(file);
              assertThat(seen.length).isBetween(50_000, 50_019);
              assertThat(Arrays.equals(seen, content(seen.length))).isTrue();
            }
          }
          return true;
        });
  }

  @Test
  final void deletingRemovesOneFileAndToleratesNone() throws IOException {
    io().replace(file("d/f"), content(1));
    io().replace(file("d/f2"), content(1));
    io().delete(file("d/f"));
    io().delete(file("d/f"));
    io().delete(file("d"));
    assertThat(io().stat(file("d/f"))).isEmpty();
    assertThat(io().stat(file("d/f2"))).isPresent();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 100})
  final void pagesListEachChildOnce(int limit) throws IOException {
    for (String name :
        List.of("d/a", "d/a-1", "d/b/x", "d/b/y/z", "d/b.txt", "d/c/x", "d/e", "d2")) {
      io().replace(file(name), content(name.length()));
    }
    Map<Location, Long> sizes = new HashMap<>();
    List<Location> children = new ArrayList<>();
    String token = null;
    do {
      ListPage page = io().list(file("d"), token, limit);
      assertThat(page.files().size() + page.directories().size()).isLessThanOrEqualTo(limit);
      page.files().forEach(status -> sizes.put(status.location(), status.size()));
      page.files().forEach(status -> children.add(status.location()));
      children.addAll(page.directories());
      token = page.nextPageToken();
      assertThat(children).hasSizeLessThanOrEqualTo(6);
    } while (token != null);
    assertThat(sizes)
        .isEqualTo(
            Map.of(file("d/a"), 3L, file("d/a-1"), 5L, file("d/b.txt"), 7L, file("d/e"), 3L));
    assertThat(children).hasSize(6).contains(file("d/b"), file("d/c"));
    assertThat(io().listAll(file("d")).files()).hasSize(4);
  }

  @Test
  final void aRecursiveListingHasEveryFileBelowAndNoneOfASibling() throws IOException {
    List<String> below = List.of("t/a", "t/b/x", "t/b/y/z z", "t/.c/_d", "t/e=%2F+/f");
    for (String name : below) {
      io().replace(file(name), content(name.length()));
    }
    io().replace(file("t2/a"), content(1));
    io().replace(file("t.txt"), content(1));

    List<FileStatus> found = new ArrayList<>();
    for (String directory : List.of("t", "missing", "t.txt")) {
      io().listRecursively(file(directory), found::add);
    }

    assertThat(found).hasSameSizeAs(below);
    for (String name : below) {
      assertThat(found)
          .filteredOn(status -> status.location().equals(file(name)))
          .singleElement()
          .matches(
              status -> status.size() == name.length() && status.modified().toEpochMilli() > 0);
    }
  }

  @Test
  final void deletingABatchRemovesOnlyItsFilesAndToleratesMissingOnes() throws IOException {
    List<Location> doomed = List.of(file("d/a"), file("d/b & <c>"), file("e/f/g%20"));
    for (Location file : doomed) {
      io().replace(file, content(1));
    }
    io().replace(file("d/a2"), content(1));

    io().deleteBatch(doomed);
    io().deleteBatch(List.of(file("d/a"), file("none/x"), file("d")));
    io().deleteBatch(List.of());

    assertThat(io().existsBatch(doomed)).isEmpty();
    assertThat(io().stat(file("d/a2"))).isPresent();
  }

  @Test
  final void aMissingDirectoryOrAFileListsAsEmpty() throws IOException {
    io().replace(file("f"), content(1));
    ListPage empty = new ListPage(List.of(), List.of(), null);
    assertThat(io().list(file("missing"), null, 10)).isEqualTo(empty);
    assertThat(io().list(file("f"), null, 10)).isEqualTo(empty);
  }

  @Test
  final void existsBatchFindsFilesAndNothingElse() throws IOException {
    List<Location> present =
        List.of(file("s/snapshot-8"), file("s/snapshot-9"), file("s/snapshot-10"), file("other/x"));
    for (Location file : present) {
      io().replace(file, content(1));
    }
    io().replace(file("s/snapshot-110"), content(1));
    io().replace(file("s/snapshot-12/inner"), content(1));
    List<Location> asked = new ArrayList<>(present);
    asked.addAll(
        List.of(
            file("s/snapshot-7"),
            file("s/snapshot-11"),
            file("s/snapshot-12"),
            file("none/x"),
            present.get(0)));
    assertThat(io().existsBatch(asked)).containsExactlyInAnyOrderElementsOf(present);
    assertThat(io().existsBatch(List.of())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a b", "day=2024-01-02", "a%20b%", "a+b&c", "what?#", ".hidden", "_under"})
  final void namesAreTakenLiterally(String name) throws IOException {
    Location file = file(name + "/" + name);
    io().replace(file, content(3));
    assertThat(io().read(file)).isEqualTo(content(3));
    assertThat(io().list(directory, null, 10).directories()).containsExactly(file(name));
    assertThat(io().list(file(name), null, 10).files())
        .extracting(FileStatus::location)
        .containsExactly(file);
    assertThat(io().existsBatch(List.of(file, file(name + "/" + name + "2"))))
        .containsExactly(file);
  }

  private interface Racer {
    boolean run(int thread) throws IOException;
  }

  private static List<Boolean> together(int threads, Racer racer) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      CyclicBarrier start = new CyclicBarrier(threads);
      List<Callable<Boolean>> racers = new ArrayList<>();
      for (int i = 0; i < threads; i++) {
        int thread = i;
        racers.add(
            () -> {
              start.await();
              return racer.run(thread);
            });
      }
      List<Boolean> results = new ArrayList<>();
      for (Future<Boolean> result : pool.invokeAll(racers)) {
        results.add(result.get());
      }
      return results;
    } finally {
      pool.shutdownNow();
    }
  }
}
