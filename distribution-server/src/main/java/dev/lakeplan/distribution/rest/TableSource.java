package dev.lakeplan.distribution.rest;

import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.fileio.FileIO;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.Endpoint;

/** Finds the table in a call's path, as far as its caller may see it. */
public interface TableSource {
  /** The table as of its last finished commit, read-only. Each call asks the catalog again. */
  Table current(Call call);

  /** The table, to commit to. */
  Table writable(Call call);

  /**
   * Answers a call to a planning route.
   *
   * @param planning answers it from the table. It may be called again after a failure, and is not
   *     called if the catalog answers by itself.
   */
  default Reply plan(Call call, Endpoint route, Function<Table, Reply> planning) {
    return planning.apply(current(call));
  }

  /**
   * The storage that reaches the folder of a table from this source, with its caller's access.
   *
   * @param own the server's own storage, which is the default
   */
  default FileIO storageOf(Table table, FileIO own) {
    return own;
  }

  /** The dotted name of the table in a call's path, for messages. */
  static String nameIn(Call call) {
    return call.variable("namespace").replace('\u001f', '.') + "." + call.variable("table");
  }
}
