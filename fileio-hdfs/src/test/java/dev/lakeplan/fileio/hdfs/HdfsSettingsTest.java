package dev.lakeplan.fileio.hdfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.StorageException;
import dev.lakeplan.fileio.TransientStorageException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HdfsSettingsTest {
  @TempDir Path folder;

  private Map<String, String> site(Map<String, String> properties) throws IOException {
    HdfsStore.writeSiteFile(folder.resolve("core-site.xml"), properties);
    return Map.of("hdfs.conf-dir", folder.toString());
  }

  @Test
  void siteFilesOverrideThePluginsDefaultsWhichOverrideHadoops() throws IOException {
    site(Map.of("ipc.client.rpc-timeout.ms", "5"));
    HdfsSettings settings = HdfsSettings.of(Map.of(), Map.of("HADOOP_CONF_DIR", folder.toString()));
    assertThat(settings.hadoop.get("ipc.client.rpc-timeout.ms")).isEqualTo("5");
    assertThat(settings.hadoop.get("ipc.client.connect.max.retries.on.timeouts")).isEqualTo("1");
  }

  @Test
  void theSettingOverridesTheVariable() throws IOException {
    HdfsSettings settings =
        HdfsSettings.of(
            site(Map.of("a", "b")), Map.of("HADOOP_CONF_DIR", folder.resolve("none").toString()));
    assertThat(settings.hadoop.get("a")).isEqualTo("b");
  }

  @Test
  void aMissingOrEmptyFolderIsNamedWithItsSource() {
    assertThatThrownBy(
            () ->
                HdfsSettings.of(
                    Map.of(), Map.of("HADOOP_CONF_DIR", folder.resolve("none").toString())))
        .hasMessageContaining("HADOOP_CONF_DIR is not a folder: " + folder.resolve("none"));
    assertThatThrownBy(() -> HdfsSettings.of(Map.of("hdfs.conf-dir", folder.toString()), Map.of()))
        .hasMessageContaining("hdfs.conf-dir holds neither core-site.xml nor hdfs-site.xml");
  }

  @Test
  void mistakesAreReportedTogether() throws IOException {
    Files.writeString(folder.resolve("core-site.xml"), "<configuration><property>");
    Files.writeString(folder.resolve("hdfs-site.xml"), "not XML");
    Map<String, String> settings =
        Map.of(
            "hdfs.conf-dir",
            folder.toString(),
            "hdfs.kerberos.keytab",
            folder.resolve("none").toString());
    assertThatThrownBy(() -> new HdfsFileIOProvider().create(settings))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(
            "core-site.xml cannot be read",
            "hdfs-site.xml cannot be read",
            "must be set together",
            "is not a readable file");
  }

  @Test
  void theLoginMustSuitTheClustersAuthentication() throws IOException {
    assertThatThrownBy(() -> HdfsSettings.of(Map.of("hdfs.kerberos.principal", "a"), Map.of()))
        .hasMessageContaining("needs hadoop.security.authentication=kerberos");
    site(Map.of("hadoop.security.authentication", "kerberos"));
    assertThatThrownBy(
            () ->
                HdfsSettings.of(
                    Map.of("hdfs.user", "a"), Map.of("HADOOP_CONF_DIR", folder.toString())))
        .hasMessageContaining("hdfs.user cannot be used with Kerberos");
  }

  @Test
  void aLocationMustNameAClusterUnlessThereIsADefault() throws IOException {
    try (FileIO io = new HdfsFileIOProvider().create(site(Map.of()))) {
      assertThatThrownBy(() -> io.stat(Location.of("hdfs:///a")))
          .isExactlyInstanceOf(StorageException.class)
          .hasMessageContainingAll("fs.defaultFS is file:///", "hdfs:///a");
      assertThatThrownBy(() -> io.stat(Location.of("hdfs://127.0.0.1:port/a")))
          .isExactlyInstanceOf(StorageException.class)
          .hasMessageContaining("is not a host and port");
    }
  }

  @Test
  void aNameNodeThatNeverAnswersTimesOut() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
        FileIO io =
            new HdfsFileIOProvider().create(site(Map.of("ipc.client.rpc-timeout.ms", "200")))) {
      Location file = Location.of("hdfs://127.0.0.1:" + silent.getLocalPort() + "/a");
      assertThatThrownBy(() -> io.stat(file))
          .isInstanceOf(TransientStorageException.class)
          .hasMessageContaining(file.toString());
    }
  }
}
