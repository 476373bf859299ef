package dev.lakeplan.iceberg.internal.parquet;

import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageType;

/**
 * Opens Parquet data files. The caller brings iceberg-parquet, Hadoop's classes that it needs, and
 * Brotli's decoder.
 */
public final class ParquetFiles {
  /**
   * A file's pages have a compression that cannot be read. Whoever knows the file adds its name.
   */
  public static final class MissingCodecException extends ParquetDecodingException {
    private static final long serialVersionUID = 1L;

    MissingCodecException(String problem) {
      super(problem);
    }
  }

  private ParquetFiles() {}

  /** The size that a table's properties ask its data files to have. */
  public static long targetBytes(Map<String, String> table) {
    return PropertyUtil.propertyAsLong(
        table,
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
  }

  /** The schema of the Parquet files that hold rows of a schema. */
  public static MessageType typeOf(Schema schema) {
    return ParquetSchemaUtil.convert(schema, "table");
  }

  /** Opens a stored file with the {@link #readOptions}, and reads its footer. */
  public static ParquetFileReader open(InputFile file) throws IOException {
    ParquetBytes bytes = ParquetBytes.of(file);
    try {
      return new ParquetFileReader(bytes, readOptions());
    } catch (RuntimeException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /**
   * How to read one file. Its reader verifies pages against their checksums, where they have them,
   * and throws {@link MissingCodecException} at a row group that it cannot decompress.
   */
  public static ParquetReadOptions readOptions() {
    return optionsOf(Map.of())
        .withCodecFactory(codecs(Map.of()))
        .usePageChecksumVerification(true)
        .build();
  }

  /** Parquet's codecs with some settings, for one thread, which releases them. */
  public static CompressionCodecFactory codecs(Map<String, String> settings) {
    return new PageCodecs(optionsOf(settings).build().getCodecFactory());
  }

  private static ParquetReadOptions.Builder optionsOf(Map<String, String> settings) {
    return withoutHadoopDefaults(
        () -> ParquetReadOptions.builder(new PlainParquetConfiguration(settings)));
  }

  /**
   * Hadoop would parse its defaults anew for each file, which takes longer than reading a small
   * one.
   */
  private static <T> T withoutHadoopDefaults(Supplier<T> opening) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
    try {
      return opening.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
