package dev.lakeplan.iceberg.internal.column;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;

class ValueIdsTest {
  private static final ColumnDescriptor LEAF =
      MessageTypeParser.parseMessageType("message m { required int32 id; }").getColumns().get(0);

  @Test
  void aDictionaryOfSmallValuesGivesUpBeforeItsTableOutgrowsItsMemory() {
    Column distinctInts = new Column(LEAF, 0, 0);
    IntStream.range(0, 100_000).forEach(distinctInts::addBits);
    ValueIds roomy = new ValueIds(LEAF, 4 << 20);
    ValueIds tight = new ValueIds(LEAF, 1 << 20);

    assertThat(roomy.idsOf(distinctInts, 0, 100_000, 2 << 20))
        .isEqualTo(IntStream.range(0, 100_000).toArray());
    assertThat(tight.idsOf(distinctInts, 0, 100_000, 2 << 20)).isNull();
    assertThat(tight.heapBytes() - tight.distinct.heapBytes()).isEqualTo(1 << 20);
  }
}
