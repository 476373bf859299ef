package dev.lakeplan.iceberg;

/** What not every catalog can do. */
public enum CatalogFeature {
  /** Listing, creating and dropping namespaces. */
  NAMESPACES("listing, creating or dropping namespaces"),
  /** Keeping properties with a namespace. */
  NAMESPACE_PROPERTIES("namespace properties"),
  /** Keeping views. */
  VIEWS("views"),
  /** Giving a table another name. */
  RENAME("renaming tables"),
  /** Adding a table by its metadata file. */
  REGISTER("registering tables");

  private final String words;

  CatalogFeature(String words) {
    this.words = words;
  }

  /** What to tell someone who asks for this of a catalog that lacks it. */
  public UnsupportedOperationException refusal() {
    return new UnsupportedOperationException("This kind of catalog does not support " + words);
  }
}
