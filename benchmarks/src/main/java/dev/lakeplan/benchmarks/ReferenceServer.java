package dev.lakeplan.benchmarks;

import dev.lakeplan.iceberg.Warehouse;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** A process with Iceberg's reference REST server, set to pages of 1,000 tasks. */
public final class ReferenceServer {
  private ReferenceServer() {}

  /** Takes the warehouse's folder, and serves it until it is killed. */
  public static void main(String[] arguments) throws Exception {
    try (Warehouse warehouse = Warehouse.open(Path.of(arguments[0]))) {
      RESTCatalogAdapter adapter =
          new RESTCatalogAdapter(warehouse.tables()) {
            @Override
            protected PlanningBehavior planningBehavior() {
              return new PlanningBehavior() {
                @Override
                public int numberFileScanTasksPerPlanTask() {
                  return 1_000;
                }
              };
            }
          };
      ServletContextHandler context = new ServletContextHandler();
      context.addServlet(new RESTCatalogServlet(adapter), "/*");
      Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      server.setHandler(context);
      server.start();
      System.out.println(server.getURI());
      server.join();
    }
  }
}
