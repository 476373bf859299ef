package dev.lakeplan.distribution.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.CALLS_REAL_METHODS;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.fileio.StorageException;
import dev.lakeplan.fileio.TransientStorageException;
import dev.lakeplan.fileio.WriteMode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.invocation.Invocation;

class StorageMeterTest {
  private final StorageMeter meter = new StorageMeter(Set.of("file"));
  private final FileIO local = RoutingFileIO.load(Map.of());
  private final FileIO io = meter.measured(local);
  private Location folder;
  private Location file;

  @BeforeEach
  void nameFile(@TempDir Path temporary) {
    folder = Location.of(temporary);
    file = folder.resolve("f");
  }

  private List<String> counts() {
    List<String> lines = new ArrayList<>();
    meter.forEach(
        (series, sums) ->
            lines.add(
                "%s %s %s: %s, %s bytes"
                    .formatted(
                        series.scheme(),
                        series.operation(),
                        series.outcome(),
                        sums.requests(),
                        sums.bytes())));
    return lines;
  }

  @Test
  void everyMethodReachesTheSameMethodBeneath() throws IOException {
    FileIO beneath = mock(FileIO.class, delegatesTo(local));
    FileIO watched = meter.measured(beneath);

    watched.createIfAbsent(file, new byte[1]);
    watched.replace(file, new byte[2]);
    watched.write(file, WriteMode.REPLACE).close();
    watched.read(file);
    watched.read(file, 0, 1).close();
    watched.stat(file);
    watched.list(folder, null, 1);
    watched.listAll(folder);
    watched.existsBatch(List.of(file));
    watched.listRecursively(folder, found -> {});
    watched.delete(file);
    watched.deleteBatch(List.of(file));
    watched.close();

    assertThat(mockingDetails(beneath).getInvocations())
        .map(Invocation::getMethod)
        .containsExactlyInAnyOrder(FileIO.class.getMethods());
  }

  @Test
  void aStreamIsOneRequestWithTheBytesThatPassed() throws IOException {
    try (PendingFile out = io.write(file, WriteMode.CREATE)) {
      out.write(7);
      out.write(new byte[99]);
      out.commit();
    }
    try (PendingFile discarded = io.write(file, WriteMode.REPLACE)) {
      discarded.write(new byte[3]);
    }
    try (InputStream in = io.read(file, 0, 60)) {
      assertThat(in.read()).isEqualTo(7);
      assertThat(in.skip(10)).isEqualTo(10);
      assertThat(in.read(new byte[4])).isEqualTo(4);
      assertThat(in.readNBytes(5)).hasSize(5);
      assertThat(in.readAllBytes()).hasSize(40);
      assertThat(in.read()).isEqualTo(-1);
    }

    assertThat(counts())
        .containsExactlyInAnyOrder(
            "file WRITE OK: 1, 100 bytes",
            "file WRITE ABORTED: 1, 3 bytes",
            "file READ OK: 1, 50 bytes");
  }

  @Test
  void outcomesAreToldApartAndUnknownSchemesAreNot() throws IOException {
    assertThat(io.stat(file)).isEmpty();
    assertThatThrownBy(() -> io.read(file)).isInstanceOf(MissingFileException.class);
    assertThat(io.createIfAbsent(file, new byte[5])).isTrue();
    assertThat(io.createIfAbsent(file, new byte[6])).isFalse();
    for (String madeUp : List.of("aa://b/c", "bb://b/c")) {
      assertThatThrownBy(() -> io.delete(Location.of(madeUp))).isInstanceOf(StorageException.class);
    }

    assertThat(counts())
        .containsExactlyInAnyOrder(
            "file STAT MISSING: 1, 0 bytes",
            "file READ MISSING: 1, 0 bytes",
            "file WRITE OK: 1, 5 bytes",
            "file WRITE EXISTS: 1, 6 bytes",
            "other DELETE ERROR: 2, 0 bytes");
  }

  @Test
  void aStreamThatBreaksCountsOnceAsAFailure() throws IOException {
    StorageException failure = new TransientStorageException(file, "reset", null);
    InputStream broken = mock(InputStream.class, CALLS_REAL_METHODS);
    doThrow(failure).when(broken).read();
    FileIO breaking = meter.measured(mock(FileIO.class, call -> broken));

    try (InputStream in = breaking.read(file, 0, 9)) {
      assertThatThrownBy(in::readAllBytes).isSameAs(failure);
    }

    assertThat(counts()).containsExactly("file READ UNAVAILABLE: 1, 0 bytes");
  }
}
