package dev.formwork.admin;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;

import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

import static org.assertj.core.api.Assertions.assertThat;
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
