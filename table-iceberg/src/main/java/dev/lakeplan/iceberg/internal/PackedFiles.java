package dev.lakeplan.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.util.JsonUtil;

/**
 * Data and delete files as compact text, for a sub-task's report. It keeps none of them as objects.
 */
public final class PackedFiles {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final Writer lines = new OutputStreamWriter(new DeflaterOutputStream(bytes), UTF_8);

  /** Starts with no file. */
  public PackedFiles() {}

  /** Adds a file of a partition spec. */
  public void add(ContentFile<?> file, PartitionSpec spec) {
    try {
      lines.append(ContentFileParser.toJson(file, spec)).append('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** All that were added. No more can be. */
  public String finish() {
    try {
      lines.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  /** Reads what {@link #finish} returned. */
  public static List<ContentFile<?>> unpack(String packed, Map<Integer, PartitionSpec> specs) {
    try (BufferedReader in =
        new BufferedReader(
            new InputStreamReader(
                new InflaterInputStream(
                    new ByteArrayInputStream(Base64.getDecoder().decode(packed))),
                UTF_8))) {
      // The parser gives each file an Avro schema of its own. Those of one builder share theirs.
      Map<Integer, DataFiles.Builder> builders = new HashMap<>();

      return in.lines()
          .map(line -> JsonUtil.parse(line, json -> ContentFileParser.fromJson(json, specs)))
          .<ContentFile<?>>map(
              file ->
                  file instanceof DataFile data
                      ? builders
                          .computeIfAbsent(data.specId(), id -> DataFiles.builder(specs.get(id)))
                          .copy(data)
                          .build()
                      : file)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
