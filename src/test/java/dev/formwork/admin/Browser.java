package dev.formwork.admin;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;

import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

/** Headless Chromium, which can reach nothing but loopback. */
final class Browser implements AutoCloseable {

	private final ChromeDriver driver;

	/** Without Chromium the calling tests are skipped, except in CI, where they fail. */
	Browser() {
		ChromeOptions options = new ChromeOptions().setBinary(onPath("chromium", "chromium-browser", "google-chrome"))
			.addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server",
					"--disable-background-networking", "--disable-component-update", "--disable-sync",
					"--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
					"--window-size=1280,1000");
		if (System.getProperty("user.name").equals("root")) {
			options.addArguments("--no-sandbox");
		}
		// Given a driver, Selenium does not go looking for one on the internet.
		this.driver = new ChromeDriver(
				new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(), options);
	}

	private static File onPath(String... names) {
		String reason = names[0] + " is not on the PATH; .ci/run installs it";
		return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
			.flatMap((folder) -> Arrays.stream(names).map((name) -> new File(folder, name)))
			.filter(File::canExecute)
			.findFirst()
			.orElseGet(() -> "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason));
	}

	void open(String url) {
		this.driver.get(url);
	}

	/** The page redraws itself, so an element may go between finding it and using it. */
	private static ConditionFactory retrying() {
		return Held.soon().pollInSameThread().ignoreExceptionsInstanceOf(WebDriverException.class);
	}

	WebElement find(String selector) {
		return this.driver.findElement(By.cssSelector(selector));
	}

	void click(String selector) {
		retrying().untilAsserted(() -> find(selector).click());
	}

	void type(String selector, String text) {
		find(selector).clear();
		find(selector).sendKeys(text);
	}

	/** As a paste would, which is quicker than typing and takes any character. */
	void paste(String selector, String text) {
		run("const box = document.querySelector(arguments[0]); box.value = arguments[1]; box.dispatchEvent(new Event('input')); box.dispatchEvent(new Event('change'))",
				selector, text);
	}

	long count(String selector) {
		return (Long) run("return document.querySelectorAll(arguments[0]).length", selector);
	}

	void setOffline(boolean offline) {
		this.driver.executeCdpCommand("Network.enable", Map.of());
		this.driver.executeCdpCommand("Network.emulateNetworkConditions",
				Map.of("offline", offline, "latency", 0, "downloadThroughput", -1, "uploadThroughput", -1));
	}

	/**
	 * Checks the open page on a phone and a desktop, in light and dark. With
	 * {@code -Dscreenshots=FOLDER}, it saves each.
	 */
	void requireFit(String name) {
		for (int width : new int[] { 390, 1280 }) {
			for (String scheme : List.of("dark", "light")) {
				setScreen(width, scheme);
				String as = name + "-" + width + "-" + scheme;
				retrying().untilAsserted(() -> assertThat((List<?>) run(
						"""
								return [document.documentElement, ...document.querySelectorAll('.card')]
								  .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.outerHTML.slice(0, 80))"""))
					.as(as)
					.isEmpty());
				assertThat(run("return getComputedStyle(document.body).backgroundColor")).as(as)
					.isEqualTo(scheme.equals("dark") ? "rgb(17, 20, 21)" : "rgb(245, 245, 242)");
				saveScreenshot(as);
			}
		}
		assertThat(run("return document.compatMode")).as(name).isEqualTo("CSS1Compat");
	}

	private void saveScreenshot(String name) {
		String folder = System.getProperty("screenshots");
		if (folder != null) {
			assertThatNoException()
				.isThrownBy(() -> Files.write(Files.createDirectories(Path.of(folder)).resolve(name + ".png"),
						this.driver.getScreenshotAs(OutputType.BYTES)));
		}
	}

	void press(Keys key) {
		new Actions(this.driver).sendKeys(key).perform();
	}

	String text(String selector) {
		return (String) run("return document.querySelector(arguments[0])?.textContent ?? ''", selector);
	}

	void awaitText(String selector, String part) {
		retrying().untilAsserted(() -> assertThat(text(selector)).as(selector).contains(part));
	}

	void confirm() {
		retrying().untilAsserted(() -> this.driver.switchTo().alert().accept());
	}

	Object run(String script, Object... arguments) {
		return this.driver.executeScript(script, arguments);
	}

	void forgetCookies() {
		this.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
	}

	/** Emulates a screen, since a window cannot be as narrow as a phone. */
	void setScreen(int width, String colourScheme) {
		this.driver.executeCdpCommand("Emulation.setDeviceMetricsOverride",
				Map.of("width", width, "height", 1000, "deviceScaleFactor", 1, "mobile", false));
		this.driver.executeCdpCommand("Emulation.setEmulatedMedia",
				Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colourScheme))));
	}

	/** Script errors, blocked resources and failed requests since the last call. */
	List<String> takeErrors() {
		return this.driver.manage()
			.logs()
			.get(LogType.BROWSER)
			.getAll()
			.stream()
			.filter((entry) -> entry.getLevel().equals(Level.SEVERE))
			.map(LogEntry::getMessage)
			.toList();
	}

	@Override
	public void close() {
		this.driver.quit();
	}

}
