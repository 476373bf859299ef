package dev.lakeplan.planner.core.internal.filter;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.core.internal.json.JsonFields;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.NamedReference;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.transforms.Transforms;

/**
 * Reads a filter from REST's JSON, in its older form ({@code term}, {@code value}) and its newer
 * one ({@code left}, {@code right}, {@code child}). Literals stay untyped until they are bound.
 */
public final class FilterReader {
  private static final String SUBJECT = "A filter expression";
  private static final Set<String> TERM_TYPES = Set.of("reference", "transform", "apply");

  private static final Map<String, List<String>> OPERANDS =
      Map.of(
          "not", List.of("child"), "and", List.of("right", "left"), "or", List.of("right", "left"));

  private final Supplier<Schema> schema;

  private FilterReader(Supplier<Schema> schema) {
    this.schema = schema;
  }

  /**
   * Reads a filter.
   *
   * @param schema the schema that names the columns which the filter gives by id
   */
  public static Expression read(JsonNode filter, Supplier<Schema> schema) {
    return new FilterReader(schema).expression(filter);
  }

  /**
   * Lists the nodes parents first and builds them in reverse, since a chain can outgrow the stack.
   */
  private Expression expression(JsonNode root) {
    List<JsonNode> nodes = new ArrayList<>();
    Deque<JsonNode> unlisted = new ArrayDeque<>(List.of(root));
    while (!unlisted.isEmpty()) {
      JsonNode node = unlisted.pop();
      nodes.add(node);
      for (String key :
          OPERANDS.getOrDefault(node.path("type").asText().toLowerCase(Locale.ROOT), List.of())) {
        unlisted.push(new JsonFields(node, SUBJECT).required(key));
      }
    }
    Deque<Expression> built = new ArrayDeque<>();
    for (int i = nodes.size() - 1; i >= 0; i--) {
      built.push(build(nodes.get(i), built));
    }
    return built.pop();
  }

  private Expression build(JsonNode node, Deque<Expression> operands) {
    if (node.isBoolean()) {
      return constant(node.booleanValue());
    }
    JsonFields json = new JsonFields(node, SUBJECT);
    String type = json.text("type").toLowerCase(Locale.ROOT);
    return switch (type) {
      case "true", "false" -> constant(type.equals("true"));
      case "literal" -> constant(json.flag("value"));
      case "not" -> Expressions.not(operands.pop());
      case "and" -> Expressions.and(operands.pop(), operands.pop());
      case "or" -> Expressions.or(operands.pop(), operands.pop());
      case "is-null", "not-null", "is-nan", "not-nan" ->
          Expressions.predicate(operation(type), operand(json));
      case "in", "not-in" -> Expressions.predicate(operation(type), operand(json), members(json));
      case "lt", "lt-eq", "gt", "gt-eq", "eq", "not-eq", "starts-with", "not-starts-with" ->
          comparison(operation(type), json);
      default ->
          throw new InvalidScanException(
              "Unknown type of filter expression: '" + JsonFields.shorten(type) + "'");
    };
  }

  private static Expression constant(boolean value) {
    return value ? Expressions.alwaysTrue() : Expressions.alwaysFalse();
  }

  private static Operation operation(String type) {
    return Operation.fromString(type.replace('-', '_'));
  }

  private UnboundTerm<Object> operand(JsonFields json) {
    return term(json.node("child").orElseGet(() -> json.required("term")));
  }

  private Expression comparison(Operation op, JsonFields json) {
    if (json.node("left").isEmpty()) {
      return Expressions.predicate(
          op, term(json.required("term")), List.of(literal(json.required("value"))));
    }
    JsonNode left = json.required("left");
    JsonNode right = json.required("right");
    if (isTerm(left) && !isTerm(right)) {
      return Expressions.predicate(op, term(left), List.of(literal(right)));
    }
    if (isTerm(right)
        && !isTerm(left)
        && op != Operation.STARTS_WITH
        && op != Operation.NOT_STARTS_WITH) {
      return Expressions.predicate(op.flipLR(), term(right), List.of(literal(left)));
    }
    throw new InvalidScanException("A comparison must test one column against one literal");
  }

  private static boolean isTerm(JsonNode node) {
    return TERM_TYPES.contains(node.path("type").asText());
  }

  private UnboundTerm<Object> term(JsonNode node) {
    if (node.isTextual()) {
      return Expressions.ref(node.textValue());
    }
    JsonFields json = new JsonFields(node, "A filter's term");
    return switch (json.text("type")) {
      case "reference" -> Expressions.ref(columnName(json));
      case "transform" -> transform(json.text("transform"), json.required("term"));
      case "apply" -> application(json);
      default ->
          throw new InvalidScanException(
              "Unknown type of term: " + JsonFields.describe(json.required("type")));
    };
  }

  private String columnName(JsonFields reference) {
    if (reference.node("id").isEmpty()) {
      return reference.text(reference.node("name").isPresent() ? "name" : "term");
    }
    int id = reference.integer("id");
    String name = schema.get().findColumnName(id);
    if (name == null) {
      throw new InvalidScanException("Unknown column: no field has the id " + id);
    }
    return name;
  }

  private UnboundTerm<Object> application(JsonFields json) {
    JsonNode function = json.required("function");
    JsonNode path = function.isObject() ? function.path("identifier") : function;
    String name = (path.isArray() && path.size() == 1 ? path.get(0) : path).asText();
    List<JsonNode> arguments = json.items("arguments");
    if (function.path("catalog").asText("iceberg_functions").equals("iceberg_functions")) {
      if (arguments.size() == 1) {
        return transform(name, arguments.get(0));
      }
      if (arguments.size() == 2 && !isTerm(arguments.get(0))) {
        return transform(name + "[" + literal(arguments.get(0)) + "]", arguments.get(1));
      }
    }
    throw new InvalidScanException(
        "Cannot filter by the function '"
            + JsonFields.shorten(name)
            + "', which is no partition transform");
  }

  @SuppressWarnings("unchecked") // Literals are checked against the term's type when it is bound.
  private UnboundTerm<Object> transform(String name, JsonNode argument) {
    if (!(term(argument) instanceof NamedReference<Object> column)) {
      throw new InvalidScanException("A transform applies to a column, not to another transform");
    }
    try {
      return (UnboundTerm<Object>)
          Expressions.transform(column.name(), Transforms.fromString(name));
    } catch (IllegalArgumentException e) {
      throw new InvalidScanException(
          "Invalid transform '" + JsonFields.shorten(name) + "': " + e.getMessage());
    }
  }

  private static List<Object> members(JsonFields json) {
    JsonNode values = json.required("values");
    JsonFields holder = values.isObject() ? new JsonFields(values, "A list of literals") : json;
    holder.required("values");
    String dataType = values.path("data-type").asText();
    return holder.items("values").stream().map(value -> literal(value, dataType)).toList();
  }

  private static Object literal(JsonNode node) {
    return literal(node, "");
  }

  private static Object literal(JsonNode node, String dataType) {
    if (node.path("type").asText().equals("literal")) {
      return literal(node.path("value"), node.path("data-type").asText());
    }
    if (node.isNumber() && dataType.equals("float")) {
      return node.floatValue();
    }
    if (node.isIntegralNumber()) {
      return node.canConvertToLong() ? (Object) node.longValue() : node.decimalValue();
    }
    if (node.isNumber()) {
      return node.doubleValue();
    }
    if (node.isTextual() || node.isBoolean()) {
      return node.isTextual() ? node.textValue() : (Object) node.booleanValue();
    }
    throw new InvalidScanException(
        "A literal must be a number, a string, true or false, not " + JsonFields.describe(node));
  }
}
