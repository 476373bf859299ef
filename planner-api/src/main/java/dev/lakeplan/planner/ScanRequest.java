package dev.lakeplan.planner;

import java.util.List;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** What to scan. The default is every file of the current snapshot. */
public final class ScanRequest {
  private final Filter filter;
  private final @Nullable Long snapshotId;
  private final @Nullable Long startSnapshotId;
  private final boolean useSnapshotSchema;
  private final boolean caseSensitive;
  private final List<String> select;
  private final List<String> statsFields;
  private final boolean allStats;
  private final @Nullable Long minRows;
  private final Client client;

  private ScanRequest(Builder builder) {
    this.filter = builder.filter;
    this.snapshotId = builder.snapshotId;
    this.startSnapshotId = builder.startSnapshotId;
    this.useSnapshotSchema = builder.useSnapshotSchema;
    this.caseSensitive = builder.caseSensitive;
    this.select = builder.select;
    this.statsFields = builder.statsFields;
    this.allStats = builder.allStats;
    this.minRows = builder.minRows;
    this.client = builder.client;
  }

  /** Starts a request. */
  public static Builder builder() {
    return new Builder();
  }

  /** A scan of the current snapshot, with a filter in the syntax of {@link Filter#parse}. */
  public static ScanRequest where(String filter) {
    return builder().filter(Filter.parse(filter)).build();
  }

  /** The rows wanted. */
  public Filter filter() {
    return filter;
  }

  /** The snapshot to scan, or the end of an incremental scan; null for the current snapshot. */
  public @Nullable Long snapshotId() {
    return snapshotId;
  }

  /** The exclusive start of an incremental scan; null for any other scan. */
  public @Nullable Long startSnapshotId() {
    return startSnapshotId;
  }

  /** Whether names are those of the snapshot's schema, not the current one. */
  public boolean useSnapshotSchema() {
    return useSnapshotSchema;
  }

  /** Whether column names must match in case. */
  public boolean caseSensitive() {
    return caseSensitive;
  }

  /** The columns that will be read; empty for all. */
  public List<String> select() {
    return select;
  }

  /** The columns whose statistics the tasks carry. */
  public List<String> statsFields() {
    return statsFields;
  }

  /** Whether the tasks carry every column's statistics. */
  public boolean allStats() {
    return allStats;
  }

  /** The number of matching rows after which the plan may stop; null for no limit. */
  public @Nullable Long minRows() {
    return minRows;
  }

  /** Who asks. */
  public Client client() {
    return client;
  }

  /** Builds a {@link ScanRequest}. */
  public static final class Builder {
    private Filter filter = Filter.of(Expressions.alwaysTrue());
    private @Nullable Long snapshotId;
    private @Nullable Long startSnapshotId;
    private boolean useSnapshotSchema;
    private boolean caseSensitive = true;
    private List<String> select = List.of();
    private List<String> statsFields = List.of();
    private boolean allStats;
    private @Nullable Long minRows;
    private Client client = Client.LIBRARY;

    private Builder() {}

    /** Keeps only files that may hold rows matching the filter. */
    public Builder filter(Filter rows) {
      this.filter = rows;
      return this;
    }

    /** Keeps only files that may hold rows matching an unbound Iceberg expression. */
    public Builder filter(Expression rows) {
      return filter(Filter.of(rows));
    }

    /** Scans the table as of a snapshot. */
    public Builder snapshot(long id) {
      this.startSnapshotId = null;
      this.snapshotId = id;
      return this;
    }

    /**
     * Scans the files appended after one snapshot, up to and including another. Before the first is
     * -1.
     */
    public Builder appendsBetween(long startExclusive, long endInclusive) {
      this.startSnapshotId = startExclusive;
      this.snapshotId = endInclusive;
      return this;
    }

    /** Reads names by the snapshot's schema, as time travel does. A branch uses the current one. */
    public Builder useSnapshotSchema(boolean use) {
      this.useSnapshotSchema = use;
      return this;
    }

    /** Sets whether column names must match in case. By default they must. */
    public Builder caseSensitive(boolean sensitive) {
      this.caseSensitive = sensitive;
      return this;
    }

    /** Names the columns that will be read. They are checked, and do not change the files. */
    public Builder select(List<String> columns) {
      this.select = List.copyOf(columns);
      return this;
    }

    /** Asks for the statistics of these columns. */
    public Builder statsFields(List<String> columns) {
      this.statsFields = List.copyOf(columns);
      return this;
    }

    /** Asks for the statistics of every column. */
    public Builder allStats(boolean all) {
      this.allStats = all;
      return this;
    }

    /** Lets the plan stop once its files are sure to hold this many matching rows. */
    public Builder minRows(long rows) {
      if (rows < 0) {
        throw new InvalidScanException("min-rows-requested cannot be negative: " + rows);
      }
      this.minRows = rows;
      return this;
    }

    /** Says who asks. The default is {@link Client#LIBRARY}. */
    public Builder client(Client asker) {
      this.client = asker;
      return this;
    }

    /** Finishes the request. */
    public ScanRequest build() {
      return new ScanRequest(this);
    }
  }
}
