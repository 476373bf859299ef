package dev.lakeplan.distribution.upstream;

import dev.lakeplan.distribution.server.HttpStatusException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.util.LocationUtil;

/** One table of the upstream, to which one caller commits. */
final class UpstreamOperations implements TableOperations {
  /** How a catalog may find fault with a commit for being empty. */
  private static final Set<Integer> INVALID = Set.of(400, 422);

  private final Upstream upstream;
  private final UpstreamRequest load;
  private final TableFiles files;
  private volatile TableMetadata current;
  private volatile VendedCredentials credentials;

  UpstreamOperations(Upstream upstream, UpstreamRequest load, TableFiles.Storage storage) {
    this.upstream = upstream;
    this.load = load;
    LoadResult table = LoadResult.of(upstream.send(load));
    this.current = table.parseMetadata();
    this.credentials = table.credentials();
    this.files = new TableFiles(storage, () -> credentials);
  }

  /**
   * Asks by a commit that changes nothing. Files are written before the real one, perhaps with the
   * server's own access, which a caller who may only read must not be able to cause.
   */
  void checkMayCommit() {
    Answer answer = post(current, List.of());
    if (answer.status() / 100 != 2 && !INVALID.contains(answer.status())) {
      throw answer.refusal();
    }
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    LoadResult table = LoadResult.of(upstream.send(load));
    TableMetadata latest = table.parseMetadata();
    if (!Objects.equals(latest.uuid(), current.uuid())) {
      throw new HttpStatusException(409, "The table was dropped and made again");
    }
    credentials = table.credentials();
    // Iceberg's operations tell by identity whether a table has changed.
    if (latest.metadataFileLocation() == null
        || !latest.metadataFileLocation().equals(current.metadataFileLocation())) {
      current = latest;
    }
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    Answer answer;
    try {
      answer = post(base, metadata.changes());
      if (answer.status() / 100 == 2) {
        current = new LoadResult(answer.body()).parseMetadata();
        return;
      }
    } catch (HttpStatusException e) {
      throw new CommitStateUnknownException(e);
    }
    RuntimeException refusal = answer.refusal();
    if (answer.status() == 409) {
      throw new CommitFailedException("%s", refusal.getMessage());
    }
    boolean refused = answer.status() / 100 == 4 && answer.status() != 408;
    throw refused ? refusal : new CommitStateUnknownException(refusal);
  }

  private Answer post(TableMetadata base, List<MetadataUpdate> updates) {
    UpdateTableRequest change =
        new UpdateTableRequest(UpdateRequirements.forUpdateTable(base, updates), updates);
    return upstream.send(load.posting(UpdateTableRequestParser.toJson(change)));
  }

  @Override
  public FileIO io() {
    return files;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    String folder =
        current.property(
            TableProperties.WRITE_METADATA_LOCATION,
            LocationUtil.stripTrailingSlash(current.location()) + "/metadata");
    return LocationUtil.stripTrailingSlash(folder) + "/" + fileName;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }
}
