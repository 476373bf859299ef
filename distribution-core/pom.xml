<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lakeplan</groupId>
    <artifactId>lakeplan</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>distribution-core</artifactId>
  <description>What the server and the commands share: settings, plugins, and the wiring by Guice.</description>

  <properties>
    <!-- Parquet needs Hadoop's classes. -->
    <needed.group>org.apache.hadoop</needed.group>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>format-iceberg</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>table-upkeep</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>planner-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.inject</groupId>
      <artifactId>guice</artifactId>
    </dependency>
    <!-- Guice asks for an old Guava. -->
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>${guava.version}</version>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
      <version>2.20.0</version>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- The launcher's build leaves tests out, and so needs none of these. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.lakeplan</groupId>
          <artifactId>test-fixtures</artifactId>
          <classifier>tests</classifier>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
