package dev.lakeplan.distribution.upstream;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Suppliers;
import com.google.common.hash.HashCode;
import dev.lakeplan.distribution.rest.TableSource;
import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.iceberg.internal.catalog.MetadataCache;
import dev.lakeplan.iceberg.internal.catalog.ReadRules;
import dev.lakeplan.planner.InvalidScanException;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NoSuchPlanIdException;
import org.apache.iceberg.exceptions.NoSuchPlanTaskException;
import org.apache.iceberg.rest.Endpoint;

/**
 * The upstream's tables, each loaded anew with its caller's credentials. One that the upstream
 * demands to plan is never handed out, and its planning routes are forwarded.
 *
 * <p>Two caches make that cheap, and neither answers without the upstream's word. Parsed metadata
 * is kept by the digest of its JSON, so only a caller who was sent that JSON finds it. An ETag is
 * kept for one caller and path, since another caller may mean another table by the same path.
 *
 * <p>Storage credentials are never kept. A 304 brings none, and a warm plan needs none; if a file
 * must be read after all, the table is loaded once more for them.
 */
@Singleton
final class UpstreamTables implements TableSource {
  /** After this the table is loaded in full, and its storage access is checked again. */
  private static final Duration TAG_LIFE = Duration.ofMinutes(1);

  private static final int MAX_TAG_BYTES = 8 << 20;

  /** A table that is made again repeats these names, and so an ETag that is derived from them. */
  private static final Pattern NUMBERED_FILE =
      Pattern.compile(".*/v\\d+(\\.gz)?\\.metadata\\.json(\\.gz)?");

  private record Seen(HashCode digest, Optional<String> tag) {}

  private record Loaded(TableMetadata metadata, TableFiles files) {
    Table table(Call call) {
      return new BaseTable(new StaticTableOperations(metadata, files), TableSource.nameIn(call));
    }
  }

  private final Upstream upstream;
  private final PlanningDemands demands;
  private final RecentSnapshots recent;
  private final StorageUrls urls;
  private final TableFiles.Storage storage;
  private final List<String> delegation;

  private final Cache<HashCode, Seen> seenByCaller =
      Caffeine.newBuilder()
          .maximumWeight(MAX_TAG_BYTES)
          .<HashCode, Seen>weigher((caller, seen) -> 400 + seen.tag().orElse("").length())
          .expireAfterWrite(TAG_LIFE)
          .executor(Runnable::run)
          .build();

  private final Cache<HashCode, TableMetadata> parsedByDigest =
      MetadataCache.of(metadata -> metadata);

  @Inject
  UpstreamTables(
      Upstream upstream,
      UpstreamConfig config,
      TableFiles.Storage storage,
      PlanningDemands demands,
      RecentSnapshots recent) {
    this.upstream = upstream;
    this.storage = storage;
    this.demands = demands;
    this.recent = recent;
    this.urls = new StorageUrls(config.uri());
    this.delegation = config.vendsCredentials() ? List.of("vended-credentials") : List.of();
  }

  @Override
  public Table current(Call call) {
    return load(call).orElseThrow(() -> ReadRules.refusal(TableSource.nameIn(call))).table(call);
  }

  @Override
  public Reply plan(Call call, Endpoint route, Function<Table, Reply> planning) {
    Optional<Loaded> loaded = load(call);
    if (loaded.isEmpty()) {
      if (call.hasEngineScan()) {
        // Any other answer would have the catalog jar read the manifests itself.
        throw ReadRules.refusal(TableSource.nameIn(call));
      }
      if (route.equals(Endpoint.V1_SUBMIT_TABLE_SCAN_PLAN)) {
        ForwardedScans.check(call);
      }
      Answer answer = upstream.send(UpstreamRequest.forwarding(call, route, Access.READ));
      return urls.rewrite(answer, call.grant()).toReply();
    }
    try {
      return planning.apply(loaded.get().table(call));
    } catch (InvalidScanException | NoSuchPlanTaskException | NoSuchPlanIdException e) {
      TableMetadata restored =
          recent
              .restoredTo(UpstreamPaths.table(call), loaded.get().metadata())
              .orElseThrow(() -> e);
      return planning.apply(new Loaded(restored, loaded.get().files()).table(call));
    }
  }

  /** Empty if the upstream keeps the table's planning to itself. */
  private Optional<Loaded> load(Call call) {
    UpstreamRequest load = loading(call);
    HashCode caller = load.fingerprint();
    Seen seen = seenByCaller.getIfPresent(caller);
    TableMetadata known = seen == null ? null : parsedByDigest.getIfPresent(seen.digest());
    List<String> tags =
        seen == null || known == null || demands.mayArise(call)
            ? List.of()
            : seen.tag().stream().toList();
    Answer answer = upstream.send(load.with("if-none-match", tags));
    if (answer.status() == 304 && known != null && !tags.isEmpty()) {
      return Optional.of(new Loaded(known, new TableFiles(storage, credentialsOnDemand(load))));
    }

    LoadResult result = LoadResult.of(answer);
    if (demands.cover(call, result)) {
      return Optional.empty();
    }
    recent.remember(load.target(), result);
    HashCode digest = result.metadataDigest();
    if (seen != null && !seen.digest().equals(digest)) {
      parsedByDigest.invalidate(seen.digest());
    }
    TableMetadata metadata = parsedByDigest.get(digest, key -> result.parseMetadata());
    VendedCredentials credentials = result.credentials();
    TableFiles files = new TableFiles(storage, () -> credentials);
    // Otherwise the index would answer a caller who could not have had it built.
    files.checkReaches(metadata);
    boolean tagMayRepeat =
        result.metadataLocation().filter(NUMBERED_FILE.asMatchPredicate()).isPresent();
    seenByCaller.put(
        caller, new Seen(digest, tagMayRepeat ? Optional.empty() : answer.header("ETag")));
    return Optional.of(new Loaded(metadata, files));
  }

  @Override
  public Table writable(Call call) {
    UpstreamRequest load = loading(call);
    LoadResult result = LoadResult.of(upstream.send(load));
    if (demands.cover(call, result)) {
      throw ReadRules.refusal(TableSource.nameIn(call));
    }
    UpstreamOperations operations = new UpstreamOperations(upstream, load, result, storage);
    // An empty table has no files to write for, and no snapshot for a trial commit.
    if (operations.current().currentSnapshot() != null) {
      operations.checkMayCommit();
    }
    return new BaseTable(operations, TableSource.nameIn(call), report -> {});
  }

  @Override
  public FileIO storageOf(Table table, FileIO own) {
    return ((TableFiles) table.io()).storageAt(table.location());
  }

  private UpstreamRequest loading(Call call) {
    return UpstreamRequest.loadingTable(call).with("x-iceberg-access-delegation", delegation);
  }

  /** A failure is remembered too, or each of a plan's reads would wait for its own time-out. */
  private Supplier<VendedCredentials> credentialsOnDemand(UpstreamRequest load) {
    Supplier<Supplier<VendedCredentials>> outcome =
        Suppliers.memoize(
            () -> {
              try {
                return Suppliers.ofInstance(LoadResult.of(upstream.send(load)).credentials());
              } catch (RuntimeException e) {
                return () -> {
                  throw e;
                };
              }
            });
    return () -> outcome.get().get();
  }
}
