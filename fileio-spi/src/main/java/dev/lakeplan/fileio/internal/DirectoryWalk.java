package dev.lakeplan.fileio.internal;

import dev.lakeplan.fileio.FileStatus;
import dev.lakeplan.fileio.ListPage;
import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lists a tree one directory and one page at a time. */
public final class DirectoryWalk {
  /** Lists one page of one directory. */
  public interface Lister {
    ListPage list(Location directory, @Nullable String pageToken) throws IOException;
  }

  private DirectoryWalk() {}

  public static void visit(Location root, Lister lister, Consumer<FileStatus> visitor)
      throws IOException {
    Deque<Location> waiting = new ArrayDeque<>(List.of(root));
    while (!waiting.isEmpty()) {
      Location directory = waiting.pop();
      String token = null;
      do {
        ListPage page = lister.list(directory, token);
        page.files().forEach(visitor);
        page.directories().forEach(waiting::push);
        token = page.nextPageToken();
      } while (token != null);
    }
  }
}
