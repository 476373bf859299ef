package dev.lakeplan.planner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NearestNameTest {
  @ParameterizedTest
  @CsvSource({"amont, amount", "ammount, amount", "REGION, region", "di, id", "regoin, region"})
  void theNameThatIsTheFewestEditsAwayIsSuggested(String typed, String meant) {
    assertThat(NearestName.to(typed, List.of("account", "amount", "day", "id", "region")))
        .hasValue(meant);
  }

  @Test
  void aTieGoesToTheFirstNameInTheAlphabet() {
    assertThat(NearestName.to("c", List.of("b", "a"))).hasValue("a");
  }

  @Test
  void nothingIsSuggestedUnlessACandidateIsNear() {
    assertThat(NearestName.to("client", List.of("amount", "channel"))).isEmpty();
    assertThat(NearestName.to("city", List.of("address.city", "day"))).hasValue("address.city");
    assertThat(NearestName.to("id", List.of())).isEmpty();
  }
}
