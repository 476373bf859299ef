package dev.lakeplan.distribution.rest;

import dev.lakeplan.distribution.server.Call;
import org.apache.iceberg.Table;

/** Finds the table in a call's path, as far as its caller may see it. */
public interface TableSource {
  /** The table as of its last finished commit, read-only. Each call asks the catalog again. */
  Table current(Call call);

  /** The table, to commit to. */
  Table writable(Call call);

  /** The dotted name of the table in a call's path, for messages. */
  static String nameIn(Call call) {
    return call.variable("namespace").replace('\u001f', '.') + "." + call.variable("table");
  }
}
