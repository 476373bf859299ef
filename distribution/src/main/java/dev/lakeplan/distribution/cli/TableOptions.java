package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.iceberg.Warehouse;
import org.apache.iceberg.Table;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of every command that works on one table. */
final class TableOptions {
  @Parameters(index = "0", paramLabel = "TABLE", description = "The table, such as demo.orders.")
  String name = "";

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Mixin final WarehouseOptions warehouse = new WarehouseOptions();

  Table loadFrom(Assembly assembly) {
    return Tables.load(assembly.get(Warehouse.class), name);
  }
}
