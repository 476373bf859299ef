package dev.lakeplan.iceberg.internal.manifest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.iceberg.internal.avro.BlockDecompressor;
import dev.lakeplan.iceberg.internal.avro.CorruptFileException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Layouts and damage that Iceberg's Java writer never produces. The planner's oracle covers those
 * it does.
 */
class ManifestDecoderTest {
  /**
   * Other names, another order, null last in unions, unknown fields, and maps with the value first.
   */
  private static final Schema ENTRY =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "e", "fields": [
                {"name": "f", "field-id": 2, "type": {"type": "record", "name": "file", "fields": [
                  {"name": "extra", "field-id": 900, "type": {"type": "map", "values": ["null", "double", "string"]}},
                  {"name": "lows", "field-id": 125, "type": [{"type": "array", "items": {"type": "record", "name": "kv",
                    "fields": [{"name": "value", "type": ["null", "bytes"]}, {"name": "key", "type": "int"}]}}, "null"]},
                  {"name": "size", "field-id": 104, "type": ["long", "null"]},
                  {"name": "rows", "field-id": "103", "type": "int"},
                  {"name": "offsets", "field-id": 132, "type": {"type": "array", "items": ["null", "long"]}},
                  {"name": "part", "field-id": 102, "type": {"type": "record", "name": "p", "fields": [
                    {"name": "b", "field-id": 1001, "type": ["null", "float"]},
                    {"name": "a", "field-id": 1000, "type": "int"}]}},
                  {"name": "kind", "field-id": 101, "type": "string"},
                  {"name": "where", "field-id": 100, "type": "string"}]}},
                {"name": "state", "field-id": 0, "type": "int"}]}
              """);

  private static GenericRecord record(Schema schema, Object... values) {
    GenericRecord record = new GenericData.Record(schema);
    for (int i = 0; i < values.length; i++) {
      record.put(i, values[i]);
    }
    return record;
  }

  private static byte[] manifest(CodecFactory codec, int entries, int blockBytes)
      throws IOException {
    Schema file = ENTRY.getField("f").schema();
    Schema pair = file.getField("lows").schema().getTypes().get(0).getElementType();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> writer =
        new DataFileWriter<>(new GenericDatumWriter<GenericRecord>())) {
      // This encoder writes arrays as blocks with a negative count and a size.
      writer.setEncoder(stream -> EncoderFactory.get().blockingBinaryEncoder(stream, null));
      writer.setCodec(codec).setSyncInterval(blockBytes).create(ENTRY, out, new byte[16]);
      for (int i = 0; i < entries; i++) {
        List<GenericRecord> lows =
            List.of(
                record(pair, ByteBuffer.wrap(new byte[] {(byte) i}), 70_000),
                record(pair, null, 2));
        GenericRecord partition =
            record(file.getField("part").schema(), i % 2 == 0 ? null : 1.5f, i % 300);
        writer.append(
            record(
                ENTRY,
                record(
                    file,
                    Map.of("x", 1.0),
                    i % 3 == 0 ? null : lows,
                    10L * i,
                    i,
                    List.of(4L, 300L),
                    partition,
                    "ORC",
                    "/data/" + i),
                1));
      }
    }
    return out.toByteArray();
  }

  private static ManifestColumns decode(ManifestDecoder decoder, byte[] file) {
    return decoder.decode(file, PartitionSpec.unpartitioned());
  }

  private static byte[] value(BytesVector vector, int row) {
    return Arrays.copyOfRange(vector.data(), vector.start(row), vector.start(row + 1));
  }

  @ParameterizedTest
  @CsvSource({
    "null,true,500",
    "bzip2,true,1000000",
    "deflate,true,500",
    "deflate,false,500",
    "deflate,true,1000000",
    "deflate,false,1000000"
  })
  void fieldsAreFoundByIdWhateverTheLayout(String codec, boolean libdeflate, int blockBytes)
      throws IOException {
    ManifestDecoder decoder = new ManifestDecoder(new BlockDecompressor(libdeflate));
    decode(decoder, manifest(CodecFactory.nullCodec(), 77, 100));
    ManifestColumns columns =
        decode(decoder, manifest(CodecFactory.fromString(codec), 5_000, blockBytes));

    assertThat(columns.size()).isEqualTo(5_000);
    assertThat(columns.partitions().size()).isEqualTo(300);
    assertThat(columns.partitions().fieldIds()).containsExactly(1001, 1000);
    assertThat(columns.stats().columns())
        .extracting(StatsTable.Column::fieldId)
        .containsExactly(70_000);
    BytesVector lower = columns.stats().columns().iterator().next().bounds().get(0);
    for (int i = 0; i < 5_000; i += 7) {
      assertThat(value(columns.bytes(EntryField.PATH), i)).asString(UTF_8).isEqualTo("/data/" + i);
      assertThat(columns.numbers(EntryField.FILE_SIZE).get(i)).isEqualTo(10L * i);
      assertThat(columns.numbers(EntryField.RECORD_COUNT).get(i)).isEqualTo(i);
      assertThat(value(columns.bytes(EntryField.SPLIT_OFFSETS), i)).containsExactly(8, 216, 4);
      assertThat(lower.has(i) ? value(lower, i) : null)
          .isEqualTo(i % 3 == 0 ? null : new byte[] {(byte) i});
      int tuple = (int) columns.numbers(EntryField.PARTITION).get(i);
      assertThat(columns.partitions().values(0).has(tuple)).isEqualTo(i % 2 == 1);
      assertThat(
              ByteBuffer.wrap(value(columns.partitions().values(1), tuple))
                  .order(ByteOrder.LITTLE_ENDIAN)
                  .getLong())
          .isEqualTo(i % 300);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {700, 64_000, 3_000_000})
  void aFileThatIsStreamedGivesTheSameColumnsAndIsCorruptIfCut(int blockBytes) throws IOException {
    byte[] file = manifest(CodecFactory.nullCodec(), 100_000, blockBytes);
    ManifestColumns whole = decode(new ManifestDecoder(), file);
    ManifestDecoder decoder = new ManifestDecoder();

    ManifestColumns streamed =
        decoder.decode(new InMemoryInputFile(file), PartitionSpec.unpartitioned(), id -> false);

    assertThat(file.length).isGreaterThan(5_000_000);
    assertThat(streamed.size()).isEqualTo(100_000);
    assertThat(streamed.bytes(EntryField.PATH).data())
        .isEqualTo(whole.bytes(EntryField.PATH).data());
    assertThat(streamed.stats().columns()).isEmpty();
    assertThat(decoder.columnIds()).containsExactly(70_000);
    assertThatThrownBy(
            () ->
                decoder.decode(
                    new InMemoryInputFile(Arrays.copyOf(file, file.length - 20)),
                    PartitionSpec.unpartitioned(),
                    id -> true))
        .isInstanceOf(CorruptFileException.class);
  }

  @Test
  void aFileCutAnywhereButBetweenBlocksIsCorrupt() throws IOException {
    byte[] whole = manifest(CodecFactory.deflateCodec(6), 20, 300);
    ManifestDecoder decoder = new ManifestDecoder();
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      if (length < 16 || !Arrays.equals(cut, length - 16, length, new byte[16], 0, 16)) {
        assertThatThrownBy(() -> decode(decoder, cut), "cut at %d", length)
            .isInstanceOf(CorruptFileException.class);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate"})
  void damageIsNeverAnyOtherFailure(String codec) throws IOException {
    byte[] whole = manifest(CodecFactory.fromString(codec), 20, 300);
    ManifestDecoder decoder = new ManifestDecoder();
    Random random = new Random(7);
    int noticed = 0;
    for (int i = 0; i < 3_000; i++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      try {
        decode(decoder, damaged);
      } catch (CorruptFileException e) {
        noticed++;
      }
    }
    assertThat(noticed).isGreaterThan(1_500);
    assertThat(decode(decoder, whole).size()).isEqualTo(20);
  }

  @Test
  void anUnsupportedCodecIsNamed() throws IOException {
    byte[] file =
        new String(manifest(CodecFactory.bzip2Codec(), 1, 100), ISO_8859_1)
            .replace("bzip2", "other")
            .getBytes(ISO_8859_1);
    assertThatThrownBy(() -> decode(new ManifestDecoder(), file)).hasMessageContaining("'other'");
  }

  @Test
  void aManifestIsNoManifestList() throws IOException {
    byte[] file = manifest(CodecFactory.nullCodec(), 1, 100);
    assertThatThrownBy(() -> ManifestListDecoder.decode(file))
        .hasMessageContaining("no Iceberg manifest list");
  }
}
