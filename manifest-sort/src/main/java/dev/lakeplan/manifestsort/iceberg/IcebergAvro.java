package dev.lakeplan.manifestsort.iceberg;

import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;

/**
 * The calls into Iceberg that have Avro's types in their signatures. The engines' runtime jars
 * relocate those types, so only reflection finds the methods both there and in iceberg-core.
 */
final class IcebergAvro {
  private static final Object LIST_ROW = convert(ManifestFile.schema(), "manifest_file");

  private IcebergAvro() {}

  /** A record's Avro schema, as JSON. */
  static String schemaJson(Schema record, String name) {
    return convert(record, name).toString();
  }

  private static Object convert(Schema record, String name) {
    try {
      return MethodUtils.invokeStaticMethod(AvroSchemaUtil.class, "convert", record, name);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Iceberg cannot make an Avro schema", e);
    }
  }

  /** A row of a manifest list, with no field set. */
  static GenericManifestFile emptyManifest() {
    try {
      return ConstructorUtils.invokeConstructor(GenericManifestFile.class, LIST_ROW);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Iceberg cannot make a row of a manifest list", e);
    }
  }
}
