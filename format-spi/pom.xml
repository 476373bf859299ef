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

  <artifactId>format-spi</artifactId>
  <description>What a plugin implements to add a table format.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>fileio-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>planner-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>manifest-sort</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>snapshot-lookahead</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>table-cleanup</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>bucket-compaction</artifactId>
      <exclusions>
        <!-- Only its Iceberg adapter needs Hadoop. -->
        <exclusion>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
