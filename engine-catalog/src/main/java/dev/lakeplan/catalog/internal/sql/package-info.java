/**
 * The SQL procedures, as far as they are the same in every engine.
 *
 * <p>The jars for Spark and Flink call this package in the catalog jar, which relocates all other
 * modules. So the methods that they call take and return only types of the JDK and of Iceberg. An
 * argument that the user left out is null. A row is an array in the order of its procedure's
 * columns, which are written in the SQL that both engines read.
 */
@NullMarked
package dev.lakeplan.catalog.internal.sql;

import org.jspecify.annotations.NullMarked;
