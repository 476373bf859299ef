package dev.lakeplan.flink;

import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Runs a sub-task in each writer, and sends all their reports to the {@link GlobalStage}. */
final class JobSink
    implements Sink<Long>, SupportsCommitter<Report>, SupportsPostCommitTopology<Report> {
  private static final long serialVersionUID = 1L;

  private final SentJob job;

  JobSink(SentJob job) {
    this.job = job;
  }

  @Override
  public SinkWriter<Long> createWriter(WriterInitContext context) {
    return new SubTaskWriter(job, context.getTaskInfo().getIndexOfThisSubtask());
  }

  @Override
  public Committer<Report> createCommitter(CommitterInitContext context) {
    return new PassOn();
  }

  @Override
  public SimpleVersionedSerializer<Report> getCommittableSerializer() {
    return new Report.Serializer();
  }

  @Override
  public void addPostCommitTopology(DataStream<CommittableMessage<Report>> reports) {
    reports
        .global()
        .transform("Global commit", Types.VOID, new GlobalStage(job))
        .forceNonParallel();
  }

  private static final class SubTaskWriter implements CommittingSinkWriter<Long, Report> {
    private final SentJob job;
    private final int index;
    private List<Report> pending = List.of();

    SubTaskWriter(SentJob job, int index) {
      this.job = job;
      this.index = index;
    }

    @Override
    public void write(Long ignored, SinkWriter.Context context) {}

    @Override
    public void flush(boolean endOfInput) {
      if (endOfInput) {
        pending = List.of(job.runSubTask(index));
      }
    }

    @Override
    public Collection<Report> prepareCommit() {
      List<Report> reports = pending;
      pending = List.of();
      return reports;
    }

    @Override
    public void close() {}
  }

  /** Flink runs a committer for each sub-task, so the one commit cannot be made here. */
  private static final class PassOn implements Committer<Report> {
    @Override
    public void commit(Collection<Committer.CommitRequest<Report>> requests) {}

    @Override
    public void close() {}
  }
}
