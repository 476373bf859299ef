package dev.lakeplan.iceberg;

import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.exceptions.ForbiddenException;

/** Keeps file access inside the configured roots, whatever dot segments or links a path holds. */
final class AllowedLocations {
  private final List<Location> roots = new ArrayList<>();
  private final Location stateDirectory;

  AllowedLocations(WarehouseConfig config) {
    roots.add(resolved(config.location()));
    config.allowedLocations().forEach(root -> roots.add(resolved(root)));
    stateDirectory = resolved(config.stateDirectory());
  }

  void check(Location location) {
    Location target = resolved(location);
    if (stateDirectory.contains(target)) {
      throw new ForbiddenException("Location %s is reserved for Lakeplan's own files", location);
    }
    if (hasParentSegment(target) || roots.stream().noneMatch(root -> root.contains(target))) {
      throw new ForbiddenException(
          "Location %s is outside the warehouse. To allow it, add it to allowed-locations",
          location);
    }
    // A write or a delete acts on a link to a file, and not on the file.
    if (isLinkToFile(location)) {
      check(location.parent());
    }
  }

  private static boolean isLinkToFile(Location location) {
    if (!location.isLocal()) {
      return false;
    }
    Path path = Path.of(location.path());
    return Files.isSymbolicLink(path) && !Files.isDirectory(path);
  }

  private static boolean hasParentSegment(Location location) {
    return (location.path() + "/").contains("/../");
  }

  /** Follows the links in that part of a local path which exists. */
  private static Location resolved(Location location) {
    if (!location.isLocal()) {
      return location;
    }
    Path existing = Path.of(location.path());
    Path rest = Path.of("");
    while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
      if (!existing.endsWith(".")) {
        rest = existing.getFileName().resolve(rest);
      }
      existing = existing.getParent();
    }
    try {
      return Location.of(existing.toRealPath().resolve(rest));
    } catch (NoSuchFileException e) {
      if (Files.isSymbolicLink(existing)) {
        throw new ForbiddenException(e, "Location %s goes through a broken link", location);
      }
      return resolved(location); // Deleted since the check above.
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot resolve " + location + ": " + e, e);
    }
  }
}
