package dev.lakeplan.querylog.internal;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lakeplan.iceberg.internal.DerivedFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;

/**
 * A table's query log, as files in its folder. Any number of processes write it, without a lock and
 * through any {@code FileIO}.
 *
 * <p>A process has one file {@code HOUR-WRITER.json.gz} for each hour, which it overwrites as its
 * counts grow. Once an hour is well over, any writer folds it into {@code HOUR-all.json.gz}, which
 * stands for all files of earlier hours. Those no longer change, so two writers that fold at once
 * write the same sum, and a reader never counts a scan twice.
 */
public record LogFolder(FileIO io, String path) {

  static final long HOUR_MS = Duration.ofHours(1).toMillis();

  /** How long a writer has for its last counts of an hour, and how far clocks may differ. */
  static final long GRACE_MS = Duration.ofMinutes(10).toMillis();

  private static final int FORMAT_VERSION = 1;
  private static final int MAX_JSON_BYTES = 8 << 20;
  private static final String FOLDED = "all";
  private static final Pattern NAME = Pattern.compile(".*/(\\d{1,9})-(\\w{1,32})\\.json\\.gz");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
          .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
          .build();

  record Stored(int version, Workload workload) {}

  /** One file, by the parts of its name. */
  record Part(long hour, String writer) {

    boolean isFolded() {
      return writer.equals(FOLDED);
    }
  }

  /** The log of a table. */
  public static LogFolder of(TableMetadata table, FileIO io) {
    return new LogFolder(io, pathOf(table));
  }

  static String pathOf(TableMetadata table) {
    return DerivedFiles.folderOf(table) + "queries/";
  }

  /** The scans of all processes. A file that is damaged, or of a later release, is left out. */
  Workload readWithout(Set<Part> leftOut, long now) {
    for (int attempt = 1; ; attempt++) {
      try {
        return sum(list(now).stream().filter(part -> !leftOut.contains(part)).toList(), now);
      } catch (NotFoundException foldedMeanwhile) {
        if (attempt == 3) {
          throw foldedMeanwhile;
        }
      }
    }
  }

  /** Newest first. A clock that was far ahead must not hide the files of the others. */
  private List<Part> list(long now) {
    return DerivedFiles.list(io, path).stream()
        .map(file -> NAME.matcher(file.location()))
        .filter(Matcher::matches)
        .map(name -> new Part(Long.parseLong(name.group(1)), name.group(2)))
        .filter(part -> part.hour() <= (now + GRACE_MS) / HOUR_MS)
        .sorted(
            Comparator.comparingLong(Part::hour)
                .reversed()
                .thenComparing(Part::isFolded)
                .thenComparing(Part::writer))
        .toList();
  }

  /** Adds up files, newest first, until it meets a fold that stands for the rest. */
  private Workload sum(List<Part> parts, long now) {
    Workload sum = Workload.NONE;
    for (Part part : parts) {
      Optional<Workload> counts = load(part);
      sum = Workload.sum(List.of(counts.orElse(Workload.NONE), sum), now);
      if (part.isFolded() && counts.isPresent()) {
        break;
      }
    }
    return sum;
  }

  private Optional<Workload> load(Part part) {
    byte[] packed;
    try (InputStream in = io.newInputFile(locationOf(part)).newStream()) {
      packed = in.readNBytes(MAX_JSON_BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(packed))) {
      Stored stored = JSON.readValue(in.readNBytes(MAX_JSON_BYTES), Stored.class);
      return stored != null && stored.version() == FORMAT_VERSION
          ? Optional.of(stored.workload())
          : Optional.empty();
    } catch (IOException damaged) {
      return Optional.empty();
    }
  }

  void write(Part part, Workload workload) {
    save(io.newOutputFile(locationOf(part))::createOrOverwrite, workload);
  }

  private static void save(Supplier<OutputStream> file, Workload workload) {
    try (OutputStream out = file.get();
        OutputStream packed = new GZIPOutputStream(out)) {
      packed.write(JSON.writeValueAsBytes(new Stored(FORMAT_VERSION, workload)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Folds the files of the hours that are well over, which keeps the folder small. */
  void fold(long now) {
    Part sum = new Part((now - GRACE_MS) / HOUR_MS, FOLDED);
    List<Part> all = list(now);
    List<Part> old = all.stream().filter(part -> part.hour() < sum.hour()).toList();
    if (old.isEmpty()) {
      return;
    }
    try {
      if (all.stream()
          .noneMatch(
              part -> part.isFolded() && part.hour() >= sum.hour() && load(part).isPresent())) {
        Workload folded = sum(old, sum.hour() * HOUR_MS);
        save(io.newOutputFile(locationOf(sum))::create, folded);
      }
      old.forEach(part -> io.deleteFile(locationOf(part)));
    } catch (NotFoundException | AlreadyExistsException anotherWriterFolds) {
      // It deletes them too. If it dies first, the next hour's fold does.
    }
  }

  private String locationOf(Part part) {
    return path + part.hour() + "-" + part.writer() + ".json.gz";
  }
}
