package dev.lakeplan.upkeep;

import java.util.List;

/**
 * How a table is queried, and what would make that cheaper. It is immutable.
 *
 * @param table the table's name
 * @param files its live data files
 * @param bytes their size
 * @param shapes its recorded scans, with the shape that planned the most bytes first
 * @param advice the changes that together suit all those scans best, in the order in which to make
 *     them. It is empty if nothing would help.
 */
public record QueryReport(
    String table, long files, long bytes, List<QueryShape> shapes, List<Advice> advice) {}
