package dev.lakeplan.flink;

import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.CommittingJob;
import dev.lakeplan.batch.JobDescription;
import dev.lakeplan.batch.JobHost;
import dev.lakeplan.batch.SubTask;
import dev.lakeplan.batch.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;

/**
 * Writes the numbers below 100 to files, and commits by listing those files in another. A file
 * named for a fault makes that fault happen.
 */
public record NumbersJob(Path folder) implements CommittingJob {
  public static final class Host implements JobHost {
    @Override
    public String withJob(
        Map<String, String> settings,
        JobDescription job,
        BiFunction<BatchJob, Workspace, String> work) {
      return work.apply(
          new NumbersJob(Path.of(settings.get("root"), job.json())), Workspace.defaults());
    }

    @Override
    public boolean mayPass(RuntimeException failure) {
      return failure instanceof UncheckedIOException;
    }
  }

  @Override
  public JobDescription describe() {
    return new JobDescription("numbers", folder.getFileName().toString());
  }

  @Override
  public String run(SubTask task) {
    String name = task.index() + "-" + UUID.randomUUID();
    try (Writer out = Files.newBufferedWriter(folder.resolve(name))) {
      for (int number = task.index(); number < 100; number += task.count()) {
        out.write(number + "\n");
        task.advance().accept(1);
        if (number == 50) {
          failOnce("fail-in-write");
          if (Files.exists(folder.resolve("refuse"))) {
            throw new IllegalArgumentException(
                "Cannot write", new ArithmeticException("50 is refused"));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return name;
  }

  @Override
  public String commit(List<String> files) {
    try {
      Files.write(
          folder.resolve("attempts"),
          List.of(String.join(" ", files)),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
      if (Files.notExists(folder.resolve("commit"))) {
        Files.write(folder.resolve("commit"), files);
      }
      failOnce("fail-after-commit");
      return files.size() + " files";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void failOnce(String fault) throws IOException {
    if (Files.deleteIfExists(folder.resolve(fault))) {
      throw new IOException(fault);
    }
  }
}
