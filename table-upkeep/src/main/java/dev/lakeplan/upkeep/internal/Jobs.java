package dev.lakeplan.upkeep.internal;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.Deleted;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.compaction.CompactReport;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.compaction.spi.Tally;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.iceberg.internal.IndexedTable;
import dev.lakeplan.manifestsort.PassReport;
import dev.lakeplan.manifestsort.PassRequest;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.IndexRequest;
import dev.lakeplan.valueindex.ValueIndexer;
import java.time.Duration;

/** Runs each kind of job on one table, and puts its report into words. */
record Jobs(Toolkit toolkit, FormatTable table, Progress progress) {
  /** Queries that began before a commit go on reading the snapshot that it replaced. */
  static final ExpireRequest EXPIRY = ExpireRequest.defaults().withGrace(Duration.ofHours(1));

  Outcome compact(CompactRequest wanted, long bytes) {
    Toolkit.Placement place = toolkit.place(table, bytes);
    CompactRequest request = wanted.withParallelism(place.parallelism());
    CompactReport report =
        table
            .hold()
            .during(() -> Compactor.run(table.dataFiles(), request, place.runner(), progress));
    Tally done = report.compacted();
    if (report.snapshotId() == null) {
      return Outcome.nothing("Nothing to compact").with(done.warnings());
    }
    String result =
        "Compacted %s into %s, and dropped %s"
            .formatted(
                Words.count(done.removedFiles(), "file"),
                Words.number(done.addedFiles()),
                Words.count(report.removedDeleteFiles(), "delete file"));
    return new Outcome(result, true, done.removedBytes(), done.addedBytes(), 0)
        .with(done.warnings());
  }

  Outcome mergeManifests(PassRequest request) {
    PassReport report =
        table.hold().during(() -> toolkit.manifests().run(table.manifests(), request, progress));
    if (report.snapshotId().isEmpty()) {
      return Outcome.nothing("The manifests are tidy").with(report.warnings());
    }
    String result =
        "Rewrote "
            + Words.count(report.rewrittenManifests(), "manifest")
            + report
                .after()
                .map(after -> ", which leaves " + Words.number(after.manifests()))
                .orElse("");
    return new Outcome(result, true, report.rewrittenBytes(), 0, 0).with(report.warnings());
  }

  Outcome index(long bytes) {
    return table instanceof IndexedTable && ValueIndexer.hasIndex(table.state().properties())
        ? index(IndexRequest.defaults(), bytes)
        : Outcome.nothing("The table has no value index");
  }

  Outcome index(IndexRequest wanted, long bytes) {
    IndexedTable indexed = (IndexedTable) table;
    Toolkit.Placement place = toolkit.place(table, bytes);
    IndexRequest request = wanted.withParallelism(place.parallelism());
    IndexReport report =
        table.hold().during(() -> indexed.index(request, place.runner(), progress));
    return new Outcome(
            "Indexed " + Words.count(report.indexedFiles(), "file"),
            report.indexedFiles() > 0,
            report.indexedBytes(),
            0,
            0)
        .with(report.warnings());
  }

  Outcome expire() {
    ExpireReport report = table.cleanup().expire(EXPIRY, toolkit.workspace(), progress);
    Deleted deleted = report.deleted();
    String result =
        "Expired %s, and deleted %s"
            .formatted(
                Words.count(report.expiredSnapshots(), "snapshot"),
                Words.count(deleted.files(), "file"));
    return new Outcome(
            result, report.expiredSnapshots() + deleted.files() > 0, 0, 0, deleted.bytes())
        .with(report.warnings());
  }

  /** It is always noteworthy, because the history tells when the next is due. */
  Outcome clean(UpkeepPolicy policy) {
    CleanReport report =
        table.cleanup().clean(policy.cleanRequest(), toolkit.workspace(), progress);
    String result =
        "Deleted %s of %s"
            .formatted(
                Words.number(report.deleted().files()), Words.count(report.listedFiles(), "file"));
    return new Outcome(result, true, 0, 0, report.deleted().bytes()).with(report.warnings());
  }
}
