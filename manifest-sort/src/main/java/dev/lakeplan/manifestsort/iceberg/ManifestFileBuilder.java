package dev.lakeplan.manifestsort.iceberg;

import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Makes a row of a manifest list, for which Iceberg has no public builder. */
record ManifestFileBuilder(GenericManifestFile manifest) {

  ManifestFileBuilder() {
    this(IcebergAvro.emptyManifest());
  }

  ManifestFileBuilder with(Types.NestedField field, @Nullable Object value) {
    manifest.set(ManifestFile.schema().columns().indexOf(field), value);
    return this;
  }
}
