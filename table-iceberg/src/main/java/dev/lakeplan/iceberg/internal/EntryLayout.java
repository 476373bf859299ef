package dev.lakeplan.iceberg.internal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** One writer's manifest schema, resolved by field id into the steps that decode an entry. */
final class EntryLayout {
  private static final Cache<String, EntryLayout> RESOLVED =
      Caffeine.newBuilder()
          .maximumWeight(1 << 20)
          .<String, EntryLayout>weigher((schema, layout) -> schema.length())
          .executor(Runnable::run)
          .build();

  /**
   * Decodes one field.
   *
   * @param target what the field holds, or null if it is skipped
   * @param parts a list's element, a map's key and value as they are ordered, or a partition's
   *     fields
   */
  record Step(
      AvroField field, @Nullable EntryField target, List<AvroField> parts, boolean keyFirst) {}

  private final List<Step> steps = new ArrayList<>();
  private List<AvroField> partitionFields = List.of();

  private EntryLayout(Schema entry) {
    addFields(entry);
    for (EntryField required : ManifestColumns.REQUIRED) {
      if (steps.stream().noneMatch(step -> step.target() == required)) {
        throw new CorruptFileException(
            "it is no Iceberg manifest: no field has the id %d (%s)"
                .formatted(required.id, required.label()));
      }
    }
  }

  static EntryLayout of(String schema) {
    return RESOLVED.get(schema, json -> new EntryLayout(AvroField.parse(json)));
  }

  List<Step> steps() {
    return steps;
  }

  List<AvroField> partitionFields() {
    return partitionFields;
  }

  private void addFields(Schema record) {
    for (AvroField field : AvroField.fieldsOf(record)) {
      EntryField target = EntryField.withId(field.id()).orElse(null);
      if (target == null || field.is(Schema.Type.NULL)) {
        steps.add(new Step(field, null, List.of(), false));
      } else {
        add(field, target);
      }
    }
  }

  private void add(AvroField field, EntryField target) {
    List<AvroField> parts = List.of();
    boolean keyFirst = false;
    switch (target.shape) {
      case NUMBER -> require(field.isNumber(), target);
      case BYTES -> require(field.isBytes(), target);
      case FILE -> require(field.is(Schema.Type.RECORD), target);
      case PARTITION -> {
        parts = AvroField.fieldsOf(field.type());
        require(parts.stream().allMatch(part -> part.id() != AvroField.NO_ID), target);
        partitionFields = parts;
      }
      case NUMBERS -> {
        parts = List.of(field.element());
        require(parts.get(0).isNumber(), target);
      }
      case COUNTS, BOUNDS -> {
        Schema pair = field.element().type();
        parts = AvroField.fieldsOf(pair);
        require(parts.size() == 2 && field.element().valueBranch() < 0, target);
        keyFirst = !pair.getFields().get(0).name().equals("value");
        AvroField value = parts.get(keyFirst ? 1 : 0);
        require(parts.get(keyFirst ? 0 : 1).isNumber(), target);
        require(
            target.shape == EntryField.Shape.COUNTS ? value.isNumber() : value.isBytes(), target);
      }
    }
    steps.add(new Step(field, target, parts, keyFirst));
    if (target == EntryField.FILE) {
      addFields(field.type());
    }
  }

  private static void require(boolean expected, EntryField field) {
    if (!expected) {
      throw new CorruptFileException(
          "its field " + field.label() + " is not typed as Iceberg's specification says");
    }
  }
}
