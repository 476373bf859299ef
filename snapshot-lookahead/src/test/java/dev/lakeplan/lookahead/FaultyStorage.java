package dev.lakeplan.lookahead;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.fileio.TransientStorageException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** Local storage that records its calls, and fails those that it is told to. */
final class FaultyStorage {
  final List<String> calls = new CopyOnWriteArrayList<>();
  volatile Predicate<String> failing = call -> false;
  final FileIO io;

  FaultyStorage() {
    FileIO local = RoutingFileIO.load(Map.of());
    io =
        (FileIO)
            Proxy.newProxyInstance(
                FileIO.class.getClassLoader(),
                new Class<?>[] {FileIO.class},
                (proxy, method, arguments) -> {
                  String call = method.getName() + " " + (arguments == null ? "" : arguments[0]);
                  calls.add(call);
                  if (failing.test(call)) {
                    throw new TransientStorageException(Location.of("/injected"), call, null);
                  }
                  try {
                    return method.invoke(local, arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                });
  }
}
