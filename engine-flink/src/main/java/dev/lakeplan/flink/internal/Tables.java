package dev.lakeplan.flink.internal;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the table that a procedure's argument names. Flink does not tell a procedure the current
 * database, so a name must have one.
 *
 * @param base the namespace in which the catalog's databases lie
 */
record Tables(String catalogName, Catalog catalog, List<String> base) {
  private static final String PART = "(`(?:[^`]|``)++`|[^.`]++)";
  private static final Pattern NAME = Pattern.compile("(?:%1$s\\.)?%1$s\\.%1$s".formatted(PART));

  Table named(@Nullable String text) {
    Matcher name = NAME.matcher(text == null ? "" : text.strip());
    if (!name.matches()) {
      throw new IllegalArgumentException(
          "The argument table must name a database and a table, such as 'db.t', not '"
              + text
              + "'");
    }
    if (name.group(1) != null && !unquoted(name.group(1)).equals(catalogName)) {
      throw new IllegalArgumentException(
          "%s is a table of the catalog %s, and the procedure was called in %s"
              .formatted(text, name.group(1), catalogName));
    }
    return catalog.loadTable(
        TableIdentifier.of(
            Stream.concat(
                    base.stream(), Stream.of(unquoted(name.group(2)), unquoted(name.group(3))))
                .toArray(String[]::new)));
  }

  private static String unquoted(String part) {
    return part.startsWith("`") ? part.substring(1, part.length() - 1).replace("``", "`") : part;
  }
}
