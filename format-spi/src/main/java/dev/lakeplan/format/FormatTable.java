package dev.lakeplan.format;

/** A table, as each feature's port. They all read the table anew, and serve until it is closed. */
public interface FormatTable extends AutoCloseable {
  /** Its name in messages. */
  String name();

  @Override
  void close();
}
