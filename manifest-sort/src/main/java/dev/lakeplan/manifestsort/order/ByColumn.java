package dev.lakeplan.manifestsort.order;

import dev.lakeplan.manifestsort.spi.KeyField;
import dev.lakeplan.manifestsort.spi.ManifestSortOrder;
import dev.lakeplan.manifestsort.spi.TableLayout;
import java.util.List;
import java.util.Optional;

/** By a column's bounds, which lets an index skip manifests on a column that is no partition. */
public final class ByColumn implements ManifestSortOrder {
  @Override
  public String name() {
    return "column";
  }

  @Override
  public Optional<String> argument() {
    return Optional.of("NAME");
  }

  @Override
  public List<KeyField> key(TableLayout table, String argument) {
    return table.bounds(argument);
  }
}
