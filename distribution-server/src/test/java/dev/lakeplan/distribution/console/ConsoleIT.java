package dev.lakeplan.distribution.console;

import static dev.lakeplan.distribution.console.SampleTables.FIRST_SNAPSHOT_ID;
import static dev.lakeplan.distribution.console.SampleTables.HOSTILE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Closer;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.demo.DemoTable;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.OidcProvider;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.testing.Keystores;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console in Chromium. It leaves pictures in {@code target/screenshots}. CI must run it. */
@EnabledIf("isWanted")
@Tag("slow")
class ConsoleIT {
  private static final String READER = "token-of-readers";
  private static final String EUROPE = "token-for-web-eu";
  private static final String ORDERS = "#ns=demo&table=orders";
  private static final String FILES_LEFT = ".funnel tbody td:nth-child(4) span";
  private static final String FILES_TO_SCAN = ".funnel .tile:nth-child(2) strong";

  @TempDir private static Path folder;
  @TempDir private static Path scratch;
  private static TestServer server;
  private static ConsoleProxy proxy;
  private static Browser browser;

  static boolean isWanted() {
    return Browser.isInstalled() || "true".equals(System.getenv("CI"));
  }

  @BeforeAll
  static void start() throws IOException {
    browser = new Browser(scratch);
    server =
        new TestServer(
            folder,
            Map.of(),
            Map.of(
                "LAKEPLAN_AUTH_TOKENS_READER_SECRET", READER,
                "LAKEPLAN_AUTH_TOKENS_EUROPE_SECRET", EUROPE,
                "LAKEPLAN_AUTH_TOKENS_EUROPE_NAMESPACES", "web.eu"));
    proxy = new ConsoleProxy(server.http().bearer(READER));
    Warehouse warehouse = server.warehouse();
    DemoTable.ensureIn(warehouse);
    Fixtures.table(warehouse, "empty", 1);
    Fixtures.table(warehouse, "plain", 3, 2, 2);
    SampleTables.events(warehouse, folder);
    SampleTables.history(warehouse, warehouse.current(DemoTable.NAME), folder);
    SampleTables.hostile(warehouse);
    for (int i = 0; i < 105; i++) {
      warehouse.namespaces().createNamespace(Namespace.of("teams", "team%03d".formatted(i)));
    }
  }

  @AfterAll
  static void stop() throws IOException {
    try (Closer closer = Closer.create()) {
      Optional.ofNullable(browser).ifPresent(open -> closer.register(open::close));
      Optional.ofNullable(server).ifPresent(open -> closer.register(open::close));
      Optional.ofNullable(proxy).ifPresent(open -> closer.register(open::close));
    }
  }

  @AfterEach
  void thePageHadNoErrorAndBrokeNoPolicy() {
    browser.run("sessionStorage.clear(); localStorage.clear()");
    browser.open(server.http().server() + "/health");
    assertThat(browser.complaints()).isEmpty();
  }

  private static void signIn(String hash, String token) {
    browser.open(server.http().server() + "/ui" + hash);
    browser.type("#token", token, Keys.ENTER);
  }

  @Test
  void aFilterShowsThePlannersFunnelAndHasALink() throws IOException {
    browser.open(proxy.console());
    browser.click("main a", "demo");
    browser.click("main a", "orders");
    browser.sees(".ranges .badge", "3 of 5 overlap");
    browser.press("/", DemoTable.FILTER, Keys.ENTER);
    browser.sees(FILES_LEFT, "27", "11", "8", "3", "2");
    assertThat(browser.texts(".funnel .tile strong").get(0)).matches("[\\d.,]+ m?s");
    browser.screenshot("planning");

    browser.type("#filter", "amont > 1", Keys.ENTER);
    browser.seesWithin(".problem", "Not valid (400)", "position 1", "amont");

    browser.back();
    browser.sees(FILES_TO_SCAN, "2");
    browser.reload();
    browser.sees(FILES_TO_SCAN, "2");
    assertThat(browser.find("#filter").getDomProperty("value")).isEqualTo(DemoTable.FILTER);

    browser.press("2");
    browser.seesMany(".history a", 5);
    browser.screenshot("snapshots");
  }

  @Test
  void thePictureTellsSortedManifestsFromOverlappingOnes() throws IOException {
    String filter = URLEncoder.encode("ts < '2022-03-01'", UTF_8);
    browser.open(proxy.console() + "#ns=web&ns=eu&table=events&filter=" + filter);
    browser.sees(".ranges .badge", "Sorted", "1,200 of 1,200 overlap");
    browser.sees(".ranges:first-child .axis span", "2022-01-08", "2025-04-21");
    browser.sees(FILES_TO_SCAN, "104");
    assertThat(browser.find("path.apart").getDomAttribute("d").split("z"))
        .hasSize(SampleTables.MANIFESTS);

    browser.find(".ranges .plot").sendKeys(Keys.ARROW_DOWN, Keys.ARROW_DOWN);
    browser.seesWithin(".readout", "2022-01-09 · 2 files", " 1.avro");

    browser.click("#theme", "Dark theme");
    browser.reload();
    browser.sees(FILES_TO_SCAN, "104");
    assertThat(browser.find("body").getCssValue("color-scheme")).isEqualTo("dark");
    browser.screenshot("ranges");

    browser.press("3");
    browser.sees(
        ".column", "ts", "user_id", "device", "os", "tags", "element", "labels", "key", "value");
    browser.seesWithin("main", "user_id_bucket", "bucket[16]", "When it happened");
    browser.screenshot("schema");
  }

  @Test
  void snapshotIdsStayExactAmongThousands() throws IOException {
    String history = proxy.console() + "#ns=web&table=history&tab=snapshots";
    browser.open(history);
    browser.seesWithin(".pager", "1 to 12 of 2,000");
    browser.click("button", "Older");
    browser.click(".history a", Long.toString(FIRST_SNAPSHOT_ID + 1_980));
    browser.seesWithin(".details", "parent-snapshot-id" + (FIRST_SNAPSHOT_ID + 1_979));

    browser.open(history + "&snapshot=audit");
    browser.sees(".history [aria-current]", Long.toString(FIRST_SNAPSHOT_ID + 1_000));
    browser.find(".timeline .plot").sendKeys(Keys.ARROW_RIGHT);
    String next = Long.toString(FIRST_SNAPSHOT_ID + 1_001);
    browser.sees(".history [aria-current]", next);
    browser.hover(".timeline .plot");
    browser.seesWithin(".readout", "91000000000000", "append");
    browser.screenshot("timeline");

    browser.press("1");
    browser.type("#filter", Keys.ENTER);
    browser.sees(FILES_TO_SCAN, "27");
    assertThat(browser.url()).contains("snapshot=" + next);
  }

  @Test
  void namesAndValuesStayText() throws IOException {
    signIn("", READER);
    browser.click("#tree a", HOSTILE);
    browser.click("main a", HOSTILE + "/t");
    browser.sees(".ranges .axis span", "</script>", HOSTILE);
    browser.sees("h1, .crumbs a:last-child, .ranges h3", HOSTILE, HOSTILE + "/t", HOSTILE);
    browser.click(".chip", HOSTILE);
    browser.press("= '</script>'", Keys.ENTER);
    browser.sees(FILES_TO_SCAN, "1");
    browser.screenshot("hostile");
    browser.type("#filter", "\"<img src=x>\" = 1", Keys.ENTER);
    browser.seesWithin(".problem", "<img src=x>");
    browser.sees("img");

    browser.click(".tabs a", "Snapshots");
    browser.sees(".history .badge", "main", HOSTILE);
    browser.seesWithin(
        ".details", HOSTILE + HOSTILE, "long12345678901234567890 \" 12345678901234567890");
    browser.sees("img");
    browser.click(".tabs a", "Schema");
    browser.sees(".column, .schema td:last-child", HOSTILE, HOSTILE);
    browser.seesWithin(".pairs", HOSTILE + HOSTILE, "__proto__plain");
    browser.sees("img");

    assertThatThrownBy(() -> browser.run("document.body.innerHTML = '<b>'"))
        .hasMessageContaining("TrustedHTML");
    assertThat(browser.complaints()).singleElement().asString().contains("TrustedHTML");
  }

  @Test
  void namespacesComeInPagesAndAreReachedByKeyboard() throws IOException {
    browser.open(proxy.console() + "#ns=teams");
    browser.seesMany("main a.namespace", 100);

    browser.type("main input", "M10");
    browser.sees("main a.namespace", "team100", "team101", "team102", "team103", "team104");
    browser.click("#tree button", "Show more");
    browser.seesMany("#tree .branch .branch a", 105);

    browser.press("t", Keys.ARROW_LEFT, Keys.ARROW_UP, Keys.ARROW_RIGHT);
    browser.sees("#tree a.table", "orders");
    browser.press(Keys.ARROW_DOWN, Keys.ENTER);
    browser.sees("h1", "orders");
  }

  @Test
  void saysWhatIsEmptyOrMissing() {
    browser.open(proxy.console() + "#ns=db&table=empty&filter=");
    browser.sees(FILES_TO_SCAN, "0");
    browser.seesWithin("main", "There are no data manifests");
    assertThat(browser.find("#sign-out").isDisplayed()).isFalse();
    browser.press("2");
    browser.seesWithin("main", "Nothing has been committed");
    browser.open(proxy.console() + "#ns=db&table=plain");
    browser.seesWithin("main", "2 data manifests. There is no partition field");
    browser.open(proxy.console() + "#ns=db&table=plain&snapshot=7");
    browser.seesWithin(".totals", "No such snapshot");
    browser.open(proxy.console() + "#ns=db&table=gone");
    browser.seesWithin("main .problem", "Not found (404)", "db.gone");
    browser.open(proxy.console() + "#ns=db&table=..");
    browser.seesWithin("main .problem", "cannot ask for");

    proxy.failOnce("/tables/orders");
    browser.open(proxy.console() + ORDERS);
    browser.seesWithin("main .problem", "status 502");
    browser.click("main button", "Try again");
    browser.seesMany(".ranges", 1);
  }

  @Test
  void aCommitAfterThePageWasLoadedIsNoticedAndItsLinkWorks() throws IOException {
    Table table = Fixtures.table(server.warehouse(), "moving", 2, 3);
    String page = proxy.console() + "#ns=db&table=moving";
    browser.open(page);
    browser.seesWithin("main", "1 data manifest");
    Fixtures.append(table, 3, 5);

    browser.type("#filter", Keys.ENTER);
    browser.seesWithin(
        ".notice", "The table has changed", "" + table.currentSnapshot().snapshotId());
    browser.screenshot("changed");
    Fixtures.table(server.warehouse(), "newcomer", 2);
    browser.click(".notice button", "Refresh");
    browser.sees(".totals .tile:first-child strong, .notice, " + FILES_TO_SCAN, "5", "5");
    browser.seesWithin("#tree", "newcomer");

    Fixtures.append(table, 5, 6);
    browser.open(page + "&snapshot=" + table.currentSnapshot().snapshotId());
    browser.sees(".totals .tile:first-child strong, .problem", "6");
  }

  @Test
  void aHalfTypedFilterOutlivesTabsAndRefreshAndAMistakeIsMarkedInANarrowWindow()
      throws IOException {
    browser.open(proxy.console() + ORDERS);
    browser.type("#filter", "amount > 100 and region = 'eu' and channel = 'web' and day = 'so");
    browser.click(".tabs a", "Schema");
    browser.click(".tabs a", "Planning");
    browser.click("button", "Refresh");
    browser.seesMany(".ranges", 1);

    browser.setWidth(600);
    try {
      browser.find("#filter").sendKeys("on'", Keys.ENTER);
      browser.seesWithin(".problem", "position 62");
      assertThat(
              browser.run(
                  "const mark = document.querySelector('mark'); return mark.textContent + mark.nextSibling.data"))
          .isEqualTo("'soon'");
      browser.screenshot("narrow");
    } finally {
      browser.setWidth(1400);
    }
  }

  @Test
  void manifestsOfOneSingleValueAreNotCalledSorted() {
    UpsertedTable table = UpsertedTable.create(server.warehouse().tables(), "db.oneday");
    LongStream.of(0, 2, 4)
        .forEach(step -> table.table().newFastAppend().appendFile(table.write(step)).commit());

    browser.open(proxy.console() + "#ns=db&table=oneday");
    browser.sees(
        ".ranges .badge, .toolbar .legend span", "overlaps another", "Every query opens all 3");
  }

  @Test
  void aFrozenServerIsGivenUp() {
    browser.open(proxy.console() + ORDERS);
    browser.seesMany(".ranges", 1);
    browser.run(
        "const timeout = AbortSignal.timeout; AbortSignal.timeout = millis => timeout.call(AbortSignal, millis / 100)");
    CountDownLatch frozen = proxy.hold("frozen");

    browser.type("#filter", "channel = 'frozen'", Keys.ENTER);
    browser.seesWithin(".problem", "has not answered within 60 seconds", "Try again");
    frozen.countDown();
  }

  @Test
  void overTlsAndInFrontOfAnUpstreamAJwtThatExpiresLeadsBackToTheSamePlace() throws Exception {
    ECKey key = new ECKeyGenerator(Curve.P_256).keyID("key").generate();
    try (OidcProvider provider = new OidcProvider(key);
        TestServer upstream =
            new TestServer(
                folder, Map.of(Key.OIDC_ISSUER, provider.issuer, Key.OIDC_AUDIENCE, "lakeplan"));
        TestServer front =
            new TestServer(
                folder,
                Map.of(
                    Key.TLS_KEYSTORE,
                    Keystores.create(scratch, "front").toString(),
                    Key.TLS_KEYSTORE_PASSWORD,
                    Keystores.PASSWORD),
                Map.of(
                    "LAKEPLAN_CATALOG_TYPE",
                    "rest",
                    "LAKEPLAN_CATALOG_URI",
                    upstream.http().server().toString()))) {
      browser.open(front.http().server() + "/ui" + ORDERS + "&filter=");
      assertThat(browser.url()).startsWith("https://");
      browser.find("#token");
      // A clock may be a minute off, so this one has ten seconds left.
      String brief = jwt(provider, key, Duration.ofSeconds(-50));
      browser.type("#token", brief, Keys.ENTER);
      browser.sees(FILES_TO_SCAN, "27");

      Browser.soon().until(() -> upstream.http().bearer(brief).get("/v1/config").status() == 401);
      browser.type("#filter", DemoTable.FILTER, Keys.ENTER);
      browser.seesWithin(".problem", "The token was refused");
      browser.type("#token", jwt(provider, key, Duration.ofMinutes(5)), Keys.ENTER);
      browser.sees(FILES_TO_SCAN, "2");
    }
  }

  private static String jwt(OidcProvider provider, ECKey key, Duration life) throws JOSEException {
    SignedJWT jwt =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(key.getKeyID()).build(),
            new JWTClaimsSet.Builder()
                .issuer(provider.issuer)
                .subject("operator")
                .audience("lakeplan")
                .claim("scope", "lakeplan:read")
                .expirationTime(Date.from(Instant.now().plus(life)))
                .build());
    jwt.sign(new ECDSASigner(key));
    return jwt.serialize();
  }

  @Test
  void anAnswerThatComesLateIsDropped() {
    CountDownLatch slowPlan = proxy.hold("kiosk");
    browser.open(proxy.console() + ORDERS);
    browser.type("#filter", "channel = 'kiosk'", Keys.ENTER);
    browser.seesWithin(".loading", "Planning");
    Browser.soon().until(() -> proxy.seen.toString().contains("kiosk"));
    browser.type("#filter", DemoTable.FILTER, Keys.ENTER);
    browser.sees(FILES_TO_SCAN, "2");
    slowPlan.countDown();

    // The browser times a request once it has ended, whether by its answer or by being given up.
    String ended = "return performance.getEntries().some(each => each.name.includes('kiosk'))";
    Browser.soon().until(() -> browser.run(ended), Boolean.TRUE::equals);
    assertThat(browser.texts(FILES_TO_SCAN + ", .problem")).containsExactly("2");
  }

  @Test
  void followsTheWarehousesPrefixAndSeparator() {
    browser.open(proxy.console() + "#warehouse=far");
    assertThat(browser.find("#warehouse").isDisplayed())
        .as("a server with one warehouse")
        .isFalse();
    browser.click("main a[href*=far]", "web");
    browser.click("main a", "eu");
    browser.click("main a", "events");
    browser.seesMany(".ranges", 2);
    assertThat(proxy.seen)
        .contains(
            "/v1/far/a%2Fb/namespaces?parent=web~eu&pageToken=&pageSize=100",
            "/v1/far/a%2Fb/namespaces/web%7Eeu/tables/events/manifest-ranges");
  }

  @Test
  void worksInFrontOfACatalogThatJudgesTheToken() {
    Map<String, String> upstream =
        Map.of(
            "LAKEPLAN_CATALOG_TYPE",
            "rest",
            "LAKEPLAN_CATALOG_URI",
            server.http().server().toString());
    try (TestServer front = new TestServer(folder, Map.of(), upstream)) {
      browser.open(front.http().server() + "/ui" + ORDERS + "&filter=");
      browser.type("#token", READER, Keys.ENTER);
      browser.sees(FILES_TO_SCAN + ", .ranges .badge", "27", "3 of 5 overlap");
      browser.sees("#tree a.table, .loading", "orders");
      browser.type("#warehouse input", "other", Keys.ENTER);
      Browser.soon().until(() -> browser.url().endsWith("#warehouse=other"));
      browser.sees("h1", "Catalog");
      browser.seesWithin(".healths", "demo.orders");
      browser.sees(".loading");
    }
  }

  @Test
  void asksForATokenAndKeepsItForTheTab() throws IOException {
    signIn(ORDERS, "a-wrong-token");
    browser.seesWithin(".problem", "The token was refused");
    browser.screenshot("sign-in");
    browser.type("#token", READER, Keys.ENTER);
    browser.sees("h1", "orders");
    browser.reload();
    browser.seesMany(".ranges", 1);
    assertThat(browser.run("return Object.values(sessionStorage)")).isEqualTo(List.of(READER));
    assertThat(browser.url() + browser.run("return JSON.stringify(localStorage) + document.cookie"))
        .doesNotContain(READER);

    browser.click("button", "Sign out");
    browser.sees("h1, .problem, #tree a", "Sign in");
    assertThat(browser.run("return sessionStorage.length")).isEqualTo(0L);
  }

  @Test
  void aLimitedTokenBrowsesThroughTheParentOfItsNamespace() throws IOException {
    signIn("", EUROPE);
    browser.sees("main a", "web");
    browser.click("main a", "web");
    browser.seesWithin("main .note", "Not allowed (403)");
    browser.click("main a", "eu");
    browser.click("main a", "events");
    browser.seesMany(".ranges", 2);
    browser.sees("#tree a, .problem", "web", "eu", "events");

    browser.open(server.http().server() + "/ui" + ORDERS);
    browser.seesWithin("main .problem", "Not allowed (403)", "demo");

    browser.click("button", "Use another token");
    browser.click("button", "Cancel");
    browser.click("button", "Use another token");
    browser.type("#token", READER, Keys.ENTER);
    browser.seesMany(".ranges", 1);
  }
}
