package dev.lakeplan.distribution.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium. Elements are named by CSS selectors, and waited for. */
final class Browser implements AutoCloseable {
  private static final Optional<String> CHROMIUM = program("CHROMIUM", "chromium");
  private static final Optional<String> CHROMEDRIVER = program("CHROMEDRIVER", "chromedriver");
  private static final Pattern STARTED = Pattern.compile("started successfully on port (\\d+)");
  private static final Path SCREENSHOTS = Path.of("target", "screenshots");

  private final Process chromedriver;
  private final RemoteWebDriver driver;

  Browser(Path scratch) throws IOException {
    String advice = "Install chromium and chromedriver, or set CHROMIUM and CHROMEDRIVER";
    assertThat(isInstalled()).withFailMessage(advice).isTrue();
    Path log = scratch.resolve("chromedriver.log");
    chromedriver =
        new ProcessBuilder(CHROMEDRIVER.orElseThrow(), "--port=0")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      Matcher started = soon().until(() -> STARTED.matcher(Files.readString(log)), Matcher::find);
      driver =
          new RemoteWebDriver(
              URI.create("http://127.0.0.1:" + started.group(1)).toURL(),
              capabilities(scratch.resolve("profile")),
              /* enableTracing= */ false);
    } catch (IOException | RuntimeException e) {
      stopProcesses();
      throw e;
    }
  }

  static boolean isInstalled() {
    return CHROMIUM.isPresent() && CHROMEDRIVER.isPresent();
  }

  private static Optional<String> program(String variable, String name) {
    return Optional.ofNullable(System.getenv(variable))
        .filter(path -> !path.isEmpty())
        .or(
            () ->
                Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                    .map(folder -> Path.of(folder, name))
                    .filter(Files::isExecutable)
                    .map(Path::toString)
                    .findFirst());
  }

  private static ImmutableCapabilities capabilities(Path profile) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--force-prefers-reduced-motion",
                "--blink-settings=preferredColorScheme=1",
                // Each of these would start further processes, which is most of a test's time.
                "--disable-features=BackForwardCache,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1400,1340",
                "--user-data-dir=" + profile));
    if (new UnixSystem().getUid() == 0) {
      flags.add("--no-sandbox");
    }
    return new ImmutableCapabilities(
        "browserName",
        "chrome",
        "acceptInsecureCerts",
        true,
        "goog:chromeOptions",
        Map.of("binary", CHROMIUM.orElseThrow(), "args", flags),
        "goog:loggingPrefs",
        Map.of("browser", "WARNING"));
  }

  static ConditionFactory soon() {
    return await()
        .atMost(Duration.ofSeconds(30))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25));
  }

  /** Follows a link. If only its hash differs, the page stays. */
  void open(String url) {
    driver.get(url);
  }

  String url() {
    return driver.getCurrentUrl();
  }

  void back() {
    driver.navigate().back();
  }

  void setWidth(int pixels) {
    driver.manage().window().setSize(new Dimension(pixels, 1340));
  }

  void reload() {
    driver.navigate().refresh();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** The text of each element that matches now. */
  List<String> texts(String selector) {
    String script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)";
    return ((List<?>) run(script, selector)).stream().map(String::valueOf).toList();
  }

  /** Waits until exactly these elements match. */
  void sees(String selector, String... texts) {
    soon().untilAsserted(() -> assertThat(texts(selector)).as(selector).containsExactly(texts));
  }

  /** Waits until the matching elements, together, hold these parts. */
  void seesWithin(String selector, String... parts) {
    soon()
        .untilAsserted(
            () -> assertThat(String.join("\n", texts(selector))).as(selector).contains(parts));
  }

  void seesMany(String selector, int count) {
    soon().untilAsserted(() -> assertThat(texts(selector)).as(selector).hasSize(count));
  }

  WebElement find(String selector) {
    return soon()
        .alias(selector)
        .until(() -> driver.findElements(By.cssSelector(selector)), found -> !found.isEmpty())
        .get(0);
  }

  void click(String selector, String text) {
    String script =
        "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent === arguments[1])";
    ((WebElement) soon().alias(text).until(() -> run(script, selector, text), Objects::nonNull))
        .click();
  }

  /** Replaces the text of an input. */
  void type(String selector, CharSequence... keys) {
    WebElement input = find(selector);
    input.clear();
    input.sendKeys(keys);
  }

  /** Presses keys wherever the focus is. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void hover(String selector) {
    new Actions(driver).moveToElement(find(selector)).perform();
  }

  /** What the page has logged since the last call, apart from answers with an error status. */
  List<String> complaints() {
    return driver.manage().logs().get("browser").getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource: the server responded"))
        .toList();
  }

  void screenshot(String name) throws IOException {
    sees(".loading");
    Files.createDirectories(SCREENSHOTS);
    Files.write(SCREENSHOTS.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    try {
      driver.quit();
    } finally {
      stopProcesses();
    }
  }

  private void stopProcesses() {
    chromedriver.descendants().forEach(ProcessHandle::destroyForcibly);
    chromedriver.destroyForcibly().onExit().join();
  }
}
