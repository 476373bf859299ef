package dev.lakeplan.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Expression;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
  private static String parsed(String text) {
    return Filter.parse(text).expression().toString().replaceAll("ref\\(name=\"(.*?)\"\\)", "$1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          a = 1 or b <> 2 and c>=-3     | (a == 1 or (b != 2 and c >= -3))
          (a = 1 OR b < 2) AND NOT c <= 3 | ((a == 1 or b < 2) and not(c <= 3))
          a in (1, 2.50, 'x''y')        | a in (1, 2.50, "x'y")
          a not between 1 and 2         | not((a >= 1 and a <= 2))
          a is not null and b is nan    | (not(is_null(a)) and is_nan(b))
          a like 'x\\_y%'               | a startsWith ""x_y""
          a not like 'x'                | not(a == "x")
          "my col".`b.c` = true         | my col.b.c == true
          day = date '2024-01-02'       | day == "2024-01-02"
          day(ts) > '2024-01-02'        | day(ts) > "2024-01-02"
          bucket(16, id) = 3            | bucket[16](id) == 3
          a > 99999999999999999999      | a > 99999999999999999999
          true                          | true
          """)
  void readsSqlLikeText(String text, String expected) {
    assertThat(parsed(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          amount >                | 9  | the filter ends
          amount > > 1            | 10 | found '>'
          a = 1 b = 2             | 7  | expected AND, OR
          a = 'open               | 5  | never closed
          (a = 1                  | 7  | expected ')'
          a = 1 && b = 2          | 7  | unexpected character '&'
          a = null                | 5  | IS NULL
          a = "text"              | 5  | single quotes
          day = 2024-01-02        | 7  | single quotes, as in '2024-01-02'
          at > 10:30              | 6  | single quotes, as in '10:30'
          day = "2024-01-02"      | 7  | name a column
          a like '%x'             | 8  | only a prefix
          lower(a) = 'x'          | 1  | unknown function 'lower'
          bucket(0, a) = 1        | 8  | positive whole number
          a in ()                 | 7  | expected a number
          ~~                      | 1  | expected a column name
          """)
  void aMistakeIsReportedWithItsPosition(String text, int position, String problem) {
    assertThatThrownBy(() -> Filter.parse(text))
        .isInstanceOf(InvalidScanException.class)
        .hasMessageContainingAll(
            "position " + position + ":", problem, "\n  " + " ".repeat(position - 1) + "^");
  }

  @Test
  void aProblemWithAPredicateShowsItsPositionOnlyIfTheFilterCameFromText() {
    Filter filter = Filter.parse("a = 1 and b = 2");
    Expression second = ((And) filter.expression()).right();
    assertThat(filter.mistakeIn(second, "wrong"))
        .hasMessage("Invalid filter at position 11: wrong\n  a = 1 and b = 2\n            ^");
    assertThat(Filter.of(second).mistakeIn(second, "wrong")).hasMessage("wrong");
  }

  @Test
  void aMistakeInALongFilterIsQuotedWithOnlyItsSurroundings() {
    String terms = "a = 1 or\n".repeat(1_000);
    assertThatThrownBy(() -> Filter.parse(terms + "? " + terms))
        .message()
        .hasLineCount(3)
        .hasSizeLessThan(300)
        .contains("position 9001:", "a = 1 or ? a = 1");
  }

  @Test
  void deepNestingIsRefusedBeforeTheStackOverflows() {
    assertThatThrownBy(() -> Filter.parse("(".repeat(100_000) + "a = 1"))
        .hasMessageContaining("more than 200 deep");
  }
}
