package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.internal.Shell;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.demo.DemoTable;
import dev.lakeplan.distribution.plugin.internal.Installation;
import dev.lakeplan.distribution.upstream.UpstreamConfig;
import dev.lakeplan.fileio.Location;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What a server says once it is ready. Scripts take its URL from the end of the first line. */
record Greeting(URI server, Settings settings, @Nullable Path configFile) {

  String plain() {
    String tables =
        settings.frontsUpstream()
            ? "In front of the catalog at " + UpstreamConfig.of(settings).uri()
            : "Warehouse: " + settings.warehouse().location();
    return "Lakeplan is listening on " + server + "\n" + tables + "\n";
  }

  String withTour() {
    return plain()
        + """

        The table {table} holds a week of sample orders. Try these in another terminal.{needs}

        Plan a scan, and see what each pruning stage removes:
          {lakeplan} plan {table}{options} --where "{filter}" --explain

        Ask the server for the same plan:
          curl {url}/v1/namespaces/demo/tables/orders/plan -H 'Content-Type: application/json' -d '
            {"filter": {"type": "and",
              "left": {"type": "gt", "term": "amount", "value": 100},
              "right": {"type": "eq", "term": "day", "value": "2024-01-02"}}}'

        Or type that filter into the console:
          {url}/ui#ns=demo&table=orders

        Connect Spark, with Iceberg's runtime jar, for reads and writes. The server plans its scans:
          --jars {jar}
          --conf spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog
          --conf spark.sql.catalog.lake.catalog-impl=dev.lakeplan.catalog.LakeplanCatalog
          --conf spark.sql.catalog.lake.lakeplan.delegate=rest
          --conf spark.sql.catalog.lake.uri={url}

        Connect PyIceberg. The server plans its queries:
          load_catalog("lake", uri="{url}", **{
              "rest-scan-planning-enabled": "true",  # PyIceberg 0.11
              "scan-planning-mode": "server"})       # PyIceberg 0.12 and later

        Ctrl-C stops the server.
        """
            .replace("{table}", DemoTable.NAME.toString())
            .replace("{filter}", DemoTable.FILTER)
            .replace("{url}", server.toString())
            .replace("{lakeplan}", Shell.quoted(System.getProperty("lakeplan.command", "lakeplan")))
            .replace("{jar}", Shell.quoted(Installation.catalogJar().toString()))
            .replace("{options}", options())
            .replace("{needs}", needs());
  }

  private String needs() {
    boolean fromVariables =
        configFile == null && !settings.warehouse().catalogProperties().isEmpty();
    return (fromVariables ? "\nGive that terminal the same LAKEPLAN_CATALOG_* variables." : "")
        + (settings.access().authenticates()
            ? "\n"
                + "Add a token: -H 'Authorization: Bearer TOKEN' for curl, the property token for"
                + " a client."
            : "");
  }

  private String options() {
    Location warehouse = settings.warehouse().location();
    String config = configFile == null ? "" : " --config " + Shell.quoted(configFile.toString());
    if (configFile == null && warehouse.equals(Location.of("warehouse"))) {
      return "";
    }
    return config
        + " --warehouse "
        + Shell.quoted(warehouse.isLocal() ? warehouse.path() : warehouse.toString());
  }
}
