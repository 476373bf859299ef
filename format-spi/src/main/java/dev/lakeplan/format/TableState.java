package dev.lakeplan.format;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import java.util.Map;

/**
 * What upkeep needs to know of a table before it reads any manifest.
 *
 * @param version text that changes with every commit to the main branch, and if another table takes
 *     the name
 * @param properties the table's saved properties
 * @param storage what reaches {@code ownFolder}
 * @param ownFolder where Lakeplan keeps its own files for the table, which need not exist
 */
public record TableState(
    String version, Map<String, String> properties, FileIO storage, Location ownFolder) {}
