package dev.lakeplan.cleanup.iceberg;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.JsonUtil;

/** The {@code *.metadata.json} files that lie in a table's folders, whoever wrote them. */
record MetadataVersions(Version version) {
  private static final Pattern NUMBERED = Pattern.compile("v?(\\d{1,18})[.-].*");
  private static final int PARALLEL_READS = 16;

  /** Whose a file is. */
  enum Owner {
    THIS_TABLE,
    ANOTHER,
    UNREADABLE,
    GONE
  }

  static boolean isMetadata(String name) {
    return name.endsWith(".metadata.json") || name.endsWith(".metadata.json.gz");
  }

  /** The current file, and those in its log. */
  List<String> inUse() {
    TableMetadata table = version.metadata();
    return Stream.concat(
            Stream.ofNullable(table.metadataFileLocation()),
            table.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file))
        .toList();
  }

  /** Tells the files whose number is below that of every file in use. */
  Predicate<Location> beforeTheLog() {
    long first =
        inUse().stream().mapToLong(file -> numberOf(Location.of(file)).orElse(0)).min().orElse(0);
    return file -> isMetadata(file.name()) && numberOf(file).orElse(first) < first;
  }

  /** A commit that failed leaves the next number, and never a later one. */
  boolean isFarAhead(Location file) {
    String current = version.metadata().metadataFileLocation();
    return current != null
        && numberOf(Location.of(current)).stream()
            .anyMatch(ours -> numberOf(file).orElse(0) > ours + 1);
  }

  private static OptionalLong numberOf(Location file) {
    Matcher name = NUMBERED.matcher(file.name());
    return name.matches() ? OptionalLong.of(Long.parseLong(name.group(1))) : OptionalLong.empty();
  }

  /** Opens each file, and tells the consumer on any thread whose it is. */
  void forEachOwner(List<FileStatus> files, BiConsumer<FileStatus, Owner> consumer) {
    Workers.forEach(
        files,
        Cores.orAtMost(PARALLEL_READS),
        () -> file -> consumer.accept(file, ownerOf(file.location())));
  }

  /** The UUID comes early, so little of a file is read. */
  private Owner ownerOf(Location file) {
    try (InputStream stored = version.table().io().newInputFile(file.toString()).newStream();
        JsonParser json =
            JsonUtil.factory()
                .createParser(
                    TableMetadataParser.Codec.fromFileName(file.name())
                            == TableMetadataParser.Codec.GZIP
                        ? new GZIPInputStream(stored)
                        : stored)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        return Owner.UNREADABLE;
      }
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        if (json.currentName().equals("table-uuid")) {
          return Objects.equals(json.nextTextValue(), version.metadata().uuid())
              ? Owner.THIS_TABLE
              : Owner.ANOTHER;
        }
        json.nextToken();
        json.skipChildren();
      }
      return Owner.ANOTHER;
    } catch (NotFoundException | MissingFileException e) {
      return Owner.GONE;
    } catch (JsonProcessingException | ZipException | EOFException e) {
      return Owner.UNREADABLE;
    } catch (IOException e) {
      throw IoFailures.unchecked(e);
    }
  }
}
