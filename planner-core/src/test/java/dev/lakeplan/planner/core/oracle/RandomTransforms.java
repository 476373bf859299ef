package dev.lakeplan.planner.core.oracle;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;

/** Partition transforms that suit a type. */
final class RandomTransforms {
  private RandomTransforms() {}

  /** Any transform but identity and void; empty if the type has none. */
  static Optional<Transform<?, ?>> of(Dice dice, Type type) {
    // Iceberg's truncate wraps around at the least int or long unless the width divides it.
    boolean integral = type.typeId() == Type.TypeID.INTEGER || type.typeId() == Type.TypeID.LONG;
    int width = integral ? dice.oneOf(1, 4, 16) : dice.oneOf(1, 2, 3, 10);
    List<Transform<?, ?>> suitable =
        Stream.<Transform<?, ?>>of(
                Transforms.bucket(dice.oneOf(1, 2, 5, 16)),
                Transforms.truncate(width),
                Transforms.truncate(width),
                Transforms.year(),
                Transforms.month(),
                Transforms.day(),
                Transforms.hour(),
                Transforms.hour())
            .filter(transform -> transform.canTransform(type))
            .toList();
    return suitable.isEmpty() ? Optional.empty() : Optional.of(dice.pick(suitable));
  }

  @SuppressWarnings("unchecked")
  static Object apply(Transform<?, ?> transform, Type source, Object value) {
    Object result = ((Transform<Object, Object>) transform).bind(source).apply(value);
    return result instanceof CharSequence text ? text.toString() : result;
  }
}
