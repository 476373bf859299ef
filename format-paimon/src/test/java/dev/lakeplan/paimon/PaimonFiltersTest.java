package dev.lakeplan.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Optional;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaimonFiltersTest {
  private static final RowType ROW =
      RowType.builder()
          .field("tiny", DataTypes.TINYINT())
          .field("id", DataTypes.BIGINT())
          .field("price", DataTypes.DECIMAL(4, 2))
          .field("score", DataTypes.DOUBLE())
          .field("ratio", DataTypes.FLOAT())
          .field("code", DataTypes.CHAR(4))
          .field("name", DataTypes.STRING())
          .field("bytes", DataTypes.BYTES())
          .field("born", DataTypes.DATE())
          .field("at", DataTypes.TIME(3))
          .field("ts", DataTypes.TIMESTAMP(3))
          .field("zoned", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(9))
          .field("note", DataTypes.STRING())
          .field("address", DataTypes.ROW(DataTypes.FIELD(100, "city", DataTypes.STRING())))
          .build();
  private static final GenericRow VALUES =
      GenericRow.of(
          (byte) 127,
          2L,
          Decimal.fromBigDecimal(new BigDecimal("1.50"), 4, 2),
          -0.0,
          Float.NaN,
          BinaryString.fromString("ab  "),
          BinaryString.fromString("oslo"),
          new byte[] {(byte) 0xCA, (byte) 0xFE},
          19_724,
          37_800_000,
          Timestamp.fromLocalDateTime(LocalDateTime.parse("1969-12-31T23:59:59.999")),
          Timestamp.fromLocalDateTime(LocalDateTime.parse("2024-01-02T09:30:00.000000001")),
          null,
          null);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          tiny < 128                                     | tiny >= 127.5
          tiny in (127, 383)                             | tiny in (383, -129)
          id < 2.5                                       | id > 2.5
          id != 2.5                                      | id = 2.5
          id > -1e30                                     | id > 1e30
          not (id < 2 or id > 2)                         | not (id between 1 and 3)
          price = 1.5                                    | price = 1.501
          price < 1.501                                  | price <= 1.499
          price < 100                                    | price >= 99.991
          score = 0                                      | score > 0
          score >= 0                                     | score is nan
          ratio is nan                                   | ratio = 1
          code = 'ab'                                    | code = 'abc'
          code <= 'ab'                                   | code < 'ab'
          name like 'os%'                                | name like 'ox%'
          name not in ('rome')                           | name not in ('rome', 'oslo')
          bytes = x'CAFE'                                | bytes < x'7F'
          born = '2024-01-02'                            | born > '2024-01-02'
          at < '10:30:00.0001'                           | at >= '10:30:00.0001'
          ts < '1969-12-31 23:59:59.9991'                | ts = '1969-12-31 23:59:59.9991'
          ts > '1969-12-31 23:59:59.9989'                | ts > '9999-12-31'
          zoned > '2024-01-02T10:30:00+01:00'            | zoned <= '2024-01-02T10:30:00+01:00'
          note != 'a'                                    | note = 'a'
          note not in ('a') and note not like 'a%'       | note < 'a' or not note < 'a'
          note is null                                   | note is not null
          not address.city = 'Oslo' and address is null  | address.city = 'Oslo' and id = 3
          """)
  void aRowPassesTheFirstFilterAndNotTheSecond(String kept, String dropped) {
    assertThat(passes(kept)).as(kept).isTrue();
    assertThat(passes(dropped)).as(dropped).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          id = 1 and nmae = 'a'           | position 12: Unknown column 'nmae'. Did you mean 'name'?
          ID = 1                          | Did you mean 'id'?
          id = 'one'                      | Cannot compare 'id' (BIGINT) with "one"
          id is nan                       | cannot be NaN
          id like '1%'                    | has no prefix
          score = 'NaN'                   | NaN has a test of its own
          born = 'Monday'                 | write it as in 2024-01-02
          ts = '2024-01-02T10:30+01:00'   | leave out the offset
          address = 1                     | can only be tested for null
          true and address.city = 1       | write it as text
          bucket(4, id) = 1               | compare 'id' itself
          """)
  void aMistakeIsNamed(String filter, String message) {
    assertThatThrownBy(() -> passes(filter))
        .isInstanceOf(InvalidScanException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aFilterThatRulesNothingOutGivesNoPredicate() {
    assertThat(PaimonFilters.toPredicate(Filter.parse("tiny < 500 or id = 1"), ROW, true, false))
        .isEmpty();
  }

  @Test
  void caseCanBeIgnored() {
    assertThat(PaimonFilters.toPredicate(Filter.parse("ID = 1"), ROW, false, false))
        .isEqualTo(PaimonFilters.toPredicate(Filter.parse("id = 1"), ROW, true, false));
  }

  @Test
  void aLongChainDoesNotOverflowTheStack() {
    assertThat(passes("id = 1 or ".repeat(20_000) + "id = 2")).isTrue();
  }

  private static boolean passes(String filter) {
    Optional<Predicate> predicate =
        PaimonFilters.toPredicate(Filter.parse(filter), ROW, true, false);
    return predicate.map(found -> found.test(VALUES)).orElse(true);
  }
}
