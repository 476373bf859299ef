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

  <artifactId>table-cleanup</artifactId>
  <description>Expires snapshots, and deletes the files that no snapshot needs.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>table-iceberg</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lakeplan</groupId>
      <artifactId>batch-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>com.dynatrace.hash4j</groupId>
      <artifactId>hash4j</artifactId>
      <version>0.31.0</version>
    </dependency>
  </dependencies>
</project>
