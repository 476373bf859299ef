package dev.lakeplan.planner.core.internal.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanLimits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The members of a JSON object that a client sent. A member that is null counts as absent.
 *
 * @param subject how messages name the object
 */
public record JsonFields(JsonNode object, String subject) {
  private static final int MAX_QUOTED_CHARS = 80;

  /** Room for what wraps a filter and what its predicates nest. */
  private static final int EXTRA_DEPTH = 8;

  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(ScanLimits.MAX_FILTER_DEPTH + EXTRA_DEPTH)
                          .maxTokenCount(8L * ScanLimits.MAX_FILTER_VALUES)
                          .build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** Checks that the node is an object. */
  public JsonFields {
    if (!object.isObject()) {
      throw new InvalidScanException(subject + " must be a JSON object, not " + describe(object));
    }
  }

  /** Parses an object. */
  public static JsonFields of(byte[] json, String subject) {
    return new JsonFields(parse(json, subject), subject);
  }

  /** Parses any JSON, within the limits on filters. */
  public static JsonNode parse(byte[] json, String subject) {
    try {
      return MAPPER.readTree(json);
    } catch (StreamConstraintsException e) {
      throw new InvalidScanException(
          e.getOriginalMessage().contains("nesting depth")
              ? subject
                  + " nests too deeply. The limit on filter depth is "
                  + ScanLimits.MAX_FILTER_DEPTH
              : subject
                  + " is too large. A filter may have "
                  + ScanLimits.MAX_FILTER_VALUES
                  + " values: "
                  + e.getOriginalMessage());
    } catch (JsonProcessingException e) {
      String place =
          e.getLocation() == null
              ? ""
              : " at line "
                  + e.getLocation().getLineNr()
                  + ", column "
                  + e.getLocation().getColumnNr();
      throw new InvalidScanException(
          subject + " is malformed JSON" + place + ": " + e.getOriginalMessage());
    } catch (IOException e) {
      throw new InvalidScanException(subject + " is malformed JSON: " + e.getMessage());
    }
  }

  /** A value, short enough for a message. */
  public static String describe(JsonNode value) {
    if (value.isContainerNode() || value.isMissingNode()) {
      return value.isArray() ? "an array" : value.isObject() ? "an object" : "nothing";
    }
    return shorten(value.toString());
  }

  /** Text from a client, short enough for a message. */
  public static String shorten(String text) {
    return text.length() <= MAX_QUOTED_CHARS ? text : text.substring(0, MAX_QUOTED_CHARS) + "...";
  }

  public Optional<JsonNode> node(String key) {
    return Optional.ofNullable(object.get(key)).filter(value -> !value.isNull());
  }

  public JsonNode required(String key) {
    return node(key).orElseThrow(() -> new InvalidScanException(subject + " needs '" + key + "'"));
  }

  public String text(String key) {
    return typed(key, required(key), JsonNode::isTextual, "a string").textValue();
  }

  public boolean flag(String key, boolean fallback) {
    return node(key).isPresent() ? flag(key) : fallback;
  }

  public boolean flag(String key) {
    return typed(key, required(key), JsonNode::isBoolean, "true or false").booleanValue();
  }

  public Optional<Long> number(String key) {
    return node(key)
        .map(
            value ->
                typed(
                        key,
                        value,
                        any -> any.isIntegralNumber() && any.canConvertToLong(),
                        "a 64-bit integer")
                    .longValue());
  }

  public int integer(String key) {
    return integer(key, required(key));
  }

  private int integer(String key, JsonNode value) {
    return typed(key, value, JsonNode::isInt, "a 32-bit integer").intValue();
  }

  /** The items of an array; none if it is absent. */
  public List<JsonNode> items(String key) {
    List<JsonNode> items = new ArrayList<>();
    node(key)
        .ifPresent(value -> typed(key, value, JsonNode::isArray, "an array").forEach(items::add));
    return items;
  }

  public List<Integer> integers(String key) {
    return items(key).stream().map(item -> integer(key, item)).toList();
  }

  /** An array of names. Iceberg's Java client puts a null for a column that it cannot name. */
  public List<String> names(String key) {
    return items(key).stream()
        .filter(item -> !item.isNull())
        .map(item -> typed(key, item, JsonNode::isTextual, "an array of strings").textValue())
        .toList();
  }

  /** Refuses any other member: it may mean something that would be wrong to ignore. */
  public void allowOnly(Set<String> keys) {
    for (Map.Entry<String, JsonNode> member : object.properties()) {
      if (!keys.contains(member.getKey())) {
        throw new InvalidScanException(
            subject + " has the unknown key '" + shorten(member.getKey()) + "'");
      }
    }
  }

  private JsonNode typed(String key, JsonNode value, Predicate<JsonNode> test, String expected) {
    if (!test.test(value)) {
      throw new InvalidScanException(
          "%s: '%s' must be %s, not %s".formatted(subject, key, expected, describe(value)));
    }
    return value;
  }
}
