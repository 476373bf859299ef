package dev.lakeplan.fileio.hdfs;

import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.protocol.ClientProtocol;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.SafeModeAction;

/** A real HDFS cluster on loopback, with faults to inject. Its clients are not superusers. */
public final class HdfsStore implements AutoCloseable {
  static final String USER = "lakeplan";
  private static final String ROOT = "/warehouse";
  private static final String NAME_SERVICE = "lake";

  private final MiniDFSCluster cluster;
  private final Path confDir;
  private final String authority;
  private int active;

  /** Starts one name node and one data node, which keep their files in the folder. */
  public static HdfsStore start(Path folder) throws IOException {
    return new HdfsStore(folder, false, Map.of());
  }

  /**
   * Starts a cluster.
   *
   * @param failover whether it has two name nodes behind a name service
   * @param overrides Hadoop properties for both the cluster and its clients
   */
  HdfsStore(Path folder, boolean failover, Map<String, String> overrides) throws IOException {
    MiniDFSCluster.Builder builder =
        new MiniDFSCluster.Builder(
            serverConfiguration(overrides), folder.resolve("cluster").toFile());
    cluster =
        (failover ? builder.nnTopology(MiniDFSNNTopology.simpleHATopology()) : builder).build();
    if (failover) {
      cluster.transitionToActive(0);
    }
    cluster.waitActive();
    nameNode().mkdirs(ROOT, new FsPermission("755"), true);
    nameNode().setOwner(ROOT, USER, USER);
    authority = failover ? NAME_SERVICE : address(0);
    confDir = Files.createDirectories(folder.resolve("conf"));
    writeSiteFiles(failover, overrides);
  }

  private static Configuration serverConfiguration(Map<String, String> overrides) {
    Configuration server = new HdfsConfiguration();
    for (String address :
        List.of(
            "namenode.http-address",
            "datanode.address",
            "datanode.http.address",
            "datanode.ipc.address")) {
      server.set("dfs." + address, "127.0.0.1:0");
    }
    server.set("dfs.datanode.hostname", "127.0.0.1");
    server.set("hadoop.user.group.static.mapping.overrides", USER + "=" + USER);
    server.set("dfs.heartbeat.interval", "1");
    server.set("dfs.namenode.redundancy.interval.seconds", "1");
    server.set("dfs.namenode.fs-limits.min-block-size", "0");
    server.set("dfs.ha.standby.checkpoints", "false");
    server.set("dfs.ha.log-roll.period", "-1");
    overrides.forEach(server::set);
    return server;
  }

  private void writeSiteFiles(boolean failover, Map<String, String> overrides) throws IOException {
    Map<String, String> core = new HashMap<>(overrides);
    core.put("fs.defaultFS", "hdfs://" + authority);
    writeSiteFile(confDir.resolve("core-site.xml"), core);

    Map<String, String> hdfs = new HashMap<>();
    hdfs.put("dfs.replication", "1");
    hdfs.put("dfs.client.retry.window.base", "10");
    hdfs.put("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "20");
    hdfs.put("dfs.client.block.write.locateFollowingBlock.retries", "10");
    if (failover) {
      hdfs.put("dfs.nameservices", NAME_SERVICE);
      hdfs.put("dfs.ha.namenodes." + NAME_SERVICE, "one,two");
      hdfs.put("dfs.namenode.rpc-address." + NAME_SERVICE + ".one", address(0));
      hdfs.put("dfs.namenode.rpc-address." + NAME_SERVICE + ".two", address(1));
      hdfs.put(
          "dfs.client.failover.proxy.provider." + NAME_SERVICE,
          "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider");
      hdfs.put("dfs.client.failover.sleep.max.millis", "100");
    }
    writeSiteFile(confDir.resolve("hdfs-site.xml"), hdfs);
  }

  static void writeSiteFile(Path file, Map<String, String> properties) throws IOException {
    StringBuilder xml = new StringBuilder("<configuration>\n");
    properties.forEach(
        (name, value) ->
            xml.append(
                "<property><name>%s</name><value>%s</value></property>\n".formatted(name, value)));
    Files.writeString(file, xml.append("</configuration>\n"));
  }

  private String address(int nameNode) {
    return "127.0.0.1:" + cluster.getNameNodePort(nameNode);
  }

  /** A directory that the user in {@link #settings} owns. */
  public Location root() {
    return Location.of("hdfs://" + authority + ROOT);
  }

  /** The plugin's settings for this cluster. */
  public Map<String, String> settings() {
    return Map.of("hdfs.conf-dir", confDir.toString(), "hdfs.user", USER);
  }

  /** The folder with the clients' core-site.xml and hdfs-site.xml. */
  public Path confDir() {
    return confDir;
  }

  /** Takes away all rights to an existing file or directory. */
  public void deny(Location location) throws IOException {
    chmod(location, "000");
  }

  /** Undoes {@link #deny}. */
  public void allow(Location location) throws IOException {
    chmod(location, "755");
  }

  /** Enters or leaves safe mode, in which the cluster serves reads and refuses changes. */
  public void safeMode(boolean on) throws IOException {
    nameNode()
        .setSafeMode(on ? SafeModeAction.SAFEMODE_ENTER : SafeModeAction.SAFEMODE_LEAVE, false);
  }

  /** Stops the name node, until {@link #restartNameNode}. */
  public void stopNameNode() {
    cluster.shutdownNameNode(active);
  }

  /** Restarts the name node, running or stopped, on its port, and waits until it takes writes. */
  public void restartNameNode() throws IOException {
    cluster.restartNameNode(active, true);
  }

  void chmod(Location location, String octal) throws IOException {
    nameNode().setPermission(location.path(), new FsPermission(Short.parseShort(octal, 8)));
  }

  void activate(int nameNode) throws IOException {
    cluster.transitionToActive(nameNode);
    active = nameNode;
  }

  /** The superuser's view. */
  ClientProtocol nameNode() {
    return cluster.getNameNodeRpc(active);
  }

  MiniDFSCluster cluster() {
    return cluster;
  }

  @Override
  public void close() {
    cluster.shutdown();
  }
}
