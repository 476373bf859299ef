package dev.lakeplan.distribution.rest;

import com.google.inject.Singleton;
import dev.lakeplan.distribution.server.Reply;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** Lets one route at a time do heavy work on a table, since each may fill the workspace. */
@Singleton
final class MaintenanceTurn {
  private final Semaphore turn = new Semaphore(1);

  Reply answer(Supplier<Object> work) {
    if (!turn.tryAcquire()) {
      throw new ServiceUnavailableException(
          "The server is inspecting or rewriting a table for another request. Try again");
    }
    try {
      return ReportJson.reply(work.get());
    } finally {
      turn.release();
    }
  }
}
