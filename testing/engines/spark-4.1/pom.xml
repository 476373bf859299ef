<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lakeplan</groupId>
    <artifactId>engine-tests</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>spark-4.1-tests</artifactId>
  <description>The tests of Spark 3.5, in Spark 4.1. Not shipped.</description>

  <properties>
    <iceberg.runtime>iceberg-spark-runtime-4.1_2.13</iceberg.runtime>
    <no.engine>false</no.engine>
    <binding>spark-4.1</binding>
    <!-- Spark's own version. -->
    <jackson.version>2.21.2</jackson.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>${iceberg.runtime}</artifactId>
      <version>${iceberg.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark4.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>../spark-3.5/src/test/java</testSourceDirectory>
    <testResources>
      <testResource>
        <directory>../spark-3.5/src/test/resources</directory>
      </testResource>
    </testResources>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <!-- Spark 3.5 runs all suites on this Iceberg. To do so here too, set -Dit.test='*IT'. -->
          <execution>
            <id>oldest-iceberg</id>
            <configuration>
              <includes>
                <include>**/CatalogJarIT.java</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
