package dev.lakeplan.distribution.plugin;

import dev.lakeplan.fileio.FileIOProvider;
import java.nio.file.Path;
import java.util.List;

/**
 * One source of storage backends.
 *
 * @param origin its folder, or the jar that holds a built-in one
 */
public record Plugin(String name, Path origin, List<FileIOProvider> storage) {}
