package dev.lakeplan.distribution.config;

import static dev.lakeplan.distribution.config.Parsers.BOOLEAN;
import static dev.lakeplan.distribution.config.Parsers.FOLDER;
import static dev.lakeplan.distribution.config.Parsers.SWITCH;
import static dev.lakeplan.distribution.config.Parsers.TEXT;
import static dev.lakeplan.distribution.config.Parsers.TIMEOUT;
import static dev.lakeplan.distribution.config.internal.Setting.Scope.ACCESS;
import static dev.lakeplan.distribution.config.internal.Setting.Scope.COMMAND;
import static dev.lakeplan.distribution.config.internal.Setting.Scope.SERVER;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.distribution.config.internal.Setting;
import dev.lakeplan.planner.core.PlannerConfig;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings that have a fixed name, each with its type, default and description. A setting's
 * property, variable, flag and row in the manual all follow from its declaration here.
 *
 * <p>A description is Markdown, with links from the manual's configuration page. A flag's help is
 * its first sentence.
 */
@SuppressWarnings("ImmutableEnumChecker") // A declaration holds only text and a pure function.
public enum Key {
  WAREHOUSE(
      COMMAND,
      Parsers.LOCATION,
      "warehouse",
      "The folder, or location on other [storage](storage.md), under which new tables are made. A local warehouse holds the embedded catalog in `.lakeplan`."),
  ALLOWED_LOCATIONS(
      COMMAND,
      Parsers.LOCATIONS,
      null,
      "Other places where tables may lie. Separate them by commas, or repeat the flag."),
  HOST(
      SERVER,
      TEXT.labelled("HOST"),
      "127.0.0.1",
      "The address that the server listens on. An address beyond loopback needs [authentication](access.md)."),
  PORT(SERVER, Parsers.PORT, "8181", "The port that the server listens on, or 0 for any free one."),
  BATCH_SIZE(
      COMMAND,
      Parsers.BATCH_SIZE,
      String.valueOf(PlannerConfig.defaults().batchSize()),
      "The most files in one page of a plan, from 1 to 100,000."),
  CACHE_DIR(
      COMMAND,
      FOLDER,
      null,
      "Where the manifest index is kept, by default in the warehouse. That is `.lakeplan/index` in a local warehouse, and otherwise `lakeplan/index` in `XDG_CACHE_HOME` or `~/.cache`. The folder is safe to delete, and processes may share it."),
  CACHE_SIZE(
      COMMAND,
      Parsers.CACHE_SIZE,
      ByteSizes.format(PlannerConfig.defaults().cacheBytes()).replace(".0 ", ""),
      "The most disk space that the index takes. `K`, `KB` and `KiB` all mean 1,024 bytes, and likewise for `M`, `G` and `T`."),
  SPILL_DIR(
      COMMAND,
      FOLDER,
      null,
      "Where sorts keep what does not fit in memory, and the server what slow clients have not read, by default the system's temporary folder."),
  SINGLE_WRITER(
      COMMAND,
      SWITCH,
      "false",
      "Commits to a table on an object store without a lock, because nothing else writes to it. It applies to [Iceberg](commands.md#tables-by-location) and [Paimon](paimon.md#commits) tables that are given by their location."),
  ALWAYS_SEND_STATS(
      SERVER,
      BOOLEAN,
      "false",
      "Sends every column's statistics with scans that ask for none. Spark asks for none, and needs them to answer `min` and `max` without reading rows. Replies become larger."),
  SCAN_PLANNING_MODE(
      SERVER,
      Parsers.PLANNING_MODE,
      null,
      "Tells clients where to plan, instead of letting each choose. Iceberg's Java client obeys it over its own setting. `server` is sent only to PyIceberg and read-only Java clients, and [Java writers](clients.md#why-java-writers-plan-for-themselves) always plan for themselves."),
  MAX_ACTIVE_REQUESTS(
      SERVER,
      Parsers.number(1, 10_000),
      String.valueOf(LoadLimits.DEFAULTS.maxActiveRequests()),
      "How many requests run at once, from 1 to 10,000. Health probes do not count."),
  MAX_QUEUED_REQUESTS(
      SERVER,
      Parsers.number(0, 1_000_000),
      String.valueOf(LoadLimits.DEFAULTS.maxQueuedRequests()),
      "How many more requests may wait, up to 1,000,000. The rest get 503 with `Retry-After`, which the Java client retries."),
  UPSTREAM_TIMEOUT(
      SERVER,
      TIMEOUT,
      "30s",
      "How long an [upstream catalog](upstream.md) may take over one request, to the last byte of its answer."),
  DRAIN_DELAY(
      SERVER,
      Parsers.DELAY,
      "0s",
      "How long the server [goes on serving after SIGTERM](deployment.md#stopping), while it reports that it is not ready."),
  LOG_FORMAT(
      SERVER,
      Parsers.IS_JSON,
      "text",
      "Whether logs are text, or [one JSON object a line](monitoring.md#logs)."),
  KEEP_INDEXED(
      SERVER,
      Parsers.TABLE_PATTERNS,
      null,
      "Tables to [index after each commit](monitoring.md#keeping-tables-indexed), where `db.*` means all tables in `db`. Separate them by commas."),
  KEEP_INDEXED_INTERVAL(
      SERVER, TIMEOUT, "1s", "The pause between two checks of those tables for new commits."),
  QUERY_LOG(
      SERVER,
      BOOLEAN,
      "true",
      "Counts each table's scans in its [query log](queries.md), which lies in the table's folder."),
  SLOW_PLAN(
      SERVER,
      TIMEOUT,
      "1s",
      "The time from which a plan is [logged as slow](queries.md#slow-plans)."),
  UPKEEP(
      SERVER,
      Parsers.UPKEEP_PATTERNS,
      null,
      "Tables to [keep tidy](upkeep.md) as commits arrive, where `*` stands for any characters. Separate them by commas."),
  UPKEEP_INTERVAL(
      SERVER, TIMEOUT, "5s", "The pause between two checks of those tables for new commits."),
  UPKEEP_THREADS(
      SERVER,
      Parsers.number(1, 64),
      "1",
      "How many quick jobs of upkeep run at once, from 1 to 64. As many slow ones may run beside them, and each keeps at most one core busy."),
  UPKEEP_MEMORY(
      SERVER,
      Parsers.MEMORY,
      null,
      "The heap that the buffers of all those jobs may fill, by default a quarter of it."),
  UPKEEP_POLICY(
      Setting.Scope.UPKEEP,
      Parsers.UPKEEP_OPTIONS,
      null,
      "Changes [an option of upkeep](upkeep.md#the-policy) for all tables, as in `expire=true`. Separate them by commas. A table's own property wins."),
  UPKEEP_FLINK_ADDRESS(
      Setting.Scope.UPKEEP,
      TEXT.labelled("HOST:PORT"),
      null,
      "The REST port of a [Flink cluster](runners.md) that runs upkeep's large compactions and index builds."),
  UPKEEP_FLINK_FROM(
      Setting.Scope.UPKEEP,
      Parsers.SIZE,
      "10GiB",
      "The size of input from which a job goes to that cluster."),
  UPKEEP_FLINK_PARALLELISM(
      Setting.Scope.UPKEEP,
      Parsers.number(1, 1_024),
      "2",
      "The number of sub-tasks of such a job, which must not exceed the cluster's slots."),
  ALLOW_UNAUTHENTICATED(
      SERVER,
      SWITCH,
      "false",
      "Lets the server listen beyond loopback although it asks for no token."),
  TRUST_UPSTREAM(
      ACCESS,
      SWITCH,
      "false",
      "Lets [the upstream catalog](access.md#in-front-of-another-catalog) alone decide who may call the routes under `/v1`."),
  OIDC_ISSUER(ACCESS, TEXT, null, "The provider whose [JWTs](access.md#jwts) are accepted."),
  OIDC_AUDIENCE(
      ACCESS, TEXT, null, "The audience that a JWT must name. It is required with an issuer."),
  OIDC_JWKS_URI(
      ACCESS,
      Parsers.TRUSTED_URL,
      null,
      "The URL of the provider's keys. By default it is taken from the issuer's discovery document."),
  OIDC_SCOPE_CLAIM(ACCESS, TEXT, "scope", "The claim that holds a JWT's scopes."),
  OIDC_READ_SCOPE(ACCESS, TEXT, "lakeplan:read", "The scope that lets a JWT read."),
  OIDC_WRITE_SCOPE(ACCESS, TEXT, "lakeplan:write", "The scope that lets a JWT read and write."),
  OIDC_NAMESPACES_CLAIM(ACCESS, TEXT, null, "The claim that limits a JWT to namespaces."),
  TLS_KEYSTORE(
      ACCESS,
      FOLDER.labelled("FILE"),
      null,
      "A PKCS #12 file with the server's key and certificates, which turns on [TLS](access.md#tls)."),
  TLS_KEYSTORE_PASSWORD(ACCESS, Parsers.PASSWORD, null, "The password of the keystore.");

  private final Setting setting;

  Key(
      Setting.Scope scope,
      Setting.ValueType type,
      @Nullable String defaultValue,
      String description) {
    this.setting = new Setting(scope, type, Optional.ofNullable(defaultValue), description);
  }

  /**
   * The declaration. It is public only for Lakeplan's own modules, and may change.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // Javadoc knows the tag, and Error Prone does not.
  public Setting setting() {
    return setting;
  }

  /** The name in a properties file. */
  public String property() {
    String dashed = name().toLowerCase(Locale.ROOT).replace('_', '-');
    return this == TRUST_UPSTREAM
        ? "auth." + dashed
        : dashed.replace("oidc-", "auth.oidc.").replace("tls-", "tls.");
  }

  /** The name on the command line. Keys with a dot have none, which keeps secrets off it. */
  public String flag() {
    return this == ALLOWED_LOCATIONS ? "--allow-location" : "--" + property();
  }
}
