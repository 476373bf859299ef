package dev.lakeplan.spark;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.FailableFunction;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions;
import org.apache.iceberg.spark.source.HasIcebergCatalog;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolveProcedures;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergSparkSqlExtensionsParser;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergSqlExtensionsAstBuilder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.VariableSubstitution;

/**
 * Reads a call of our procedures with Iceberg's grammar, which Iceberg's parser keeps for the names
 * that it knows. Every other statement goes to the next parser as it was written.
 */
final class CallParser extends IcebergSparkSqlExtensionsParser {
  /** A call, after any comments, and its procedure's name. */
  private static final Pattern CALL =
      Pattern.compile("(?is)(?:\\s++|--[^\\n]*+|/\\*.*?\\*/)*+call\\b([^(]++)\\(");

  private final SparkSession session;
  private final ParserInterface next;

  CallParser(SparkSession session, ParserInterface next) {
    super(next);
    this.session = session;
    this.next = next;
  }

  @Override
  public LogicalPlan parsePlan(String text) {
    return ourCall(new VariableSubstitution().substitute(text))
        .orElseGet(() -> passOn(next::parsePlan, text));
  }

  private Optional<LogicalPlan> ourCall(String text) {
    Matcher call = CALL.matcher(text);
    if (!call.lookingAt() || !namesOneOfOurs(call.group(1))) {
      return Optional.empty();
    }
    Spark3Util.CatalogAndIdentifier name =
        Spark3Util.catalogAndIdentifier("the procedure's name", session, call.group(1));
    // Paimon's catalog has a compact_manifest too, for which its own parser must get the statement.
    if (SparkProcedure.named(name.identifier()).isEmpty()
        || !(name.catalog() instanceof HasIcebergCatalog)) {
      return Optional.empty();
    }
    if (!(name.catalog() instanceof LakeplanSparkCatalog)) {
      throw new IllegalArgumentException(
          "To call %s, set spark.sql.catalog.%s to %s"
              .formatted(
                  name.identifier(), name.catalog().name(), LakeplanSparkCatalog.class.getName()));
    }
    if (!session
        .sessionState()
        .analyzer()
        .extendedResolutionRules()
        .exists(rule -> rule instanceof ResolveProcedures)) {
      throw new IllegalStateException(
          "To call %s, add %s to spark.sql.extensions"
              .formatted(name.identifier(), IcebergSparkSessionExtensions.class.getName()));
    }
    IcebergSqlExtensionsAstBuilder plans = new IcebergSqlExtensionsAstBuilder(next);
    return Optional.of(parse(text, parser -> plans.visitSingleStatement(parser.singleStatement())));
  }

  private static boolean namesOneOfOurs(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return Stream.of(SparkProcedure.values()).anyMatch(each -> lower.contains(each.sqlName));
  }

  @Override
  public LogicalPlan parseQuery(String text) {
    return passOn(next::parseQuery, text);
  }

  /** Callers expect a {@code ParseException} as it is, which our superclass does not declare. */
  private static LogicalPlan passOn(
      FailableFunction<String, LogicalPlan, ParseException> parser, String text) {
    try {
      return parser.apply(text);
    } catch (ParseException e) {
      return ExceptionUtils.rethrow(e);
    }
  }
}
