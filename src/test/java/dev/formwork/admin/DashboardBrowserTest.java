package dev.formwork.admin;

import java.util.List;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

import static org.assertj.core.api.Assertions.assertThat;

class DashboardBrowserTest {

	@AutoClose
	private static Browser browser;

	private final TestServer server = TestServer.scripted();

	@BeforeAll
	static void openBrowser() {
		browser = new Browser();
	}

	@AfterEach
	void nothingWentWrongInThePage() {
		assertThat(browser.takeErrors()).isEmpty();
	}

	private void open(String path) {
		browser.open(this.server.url(path));
	}

	@Test
	void anOperatorWatchesARequestAndFinishesIt() {
		open("/admin/requests");
		try (Held held = Held.start(this.server, Held.order().streamed(true))) {
			browser.awaitText("#running [data-request=" + held.id() + "] .pointer", "/items/1/name");
			browser.click("#to-" + held.id());
			browser.awaitText("#pointer", "/items/1/name");
			browser.awaitText(".containers li:last-child .missing", "count");
			browser.awaitText("#wanted", "What the mask allowed");
			browser.awaitText("#output", "<img src=x onerror=alert(1)>");
			browser.awaitText(".subschema", "<i>what</i>");
			assertThat(browser.run("return document.querySelector('main img, main i')")).isNull();
			String seen = browser.text("#output");
			Held.soon().until(() -> browser.text("#output").length() > seen.length());

			browser.click("#finish");
			Reply reply = held.reply().join();
			assertThat(reply.valid()).isTrue();
			assertThat(Request.json(reply.content()).at("/items/1").propertyNames()).containsExactly("name", "count");
			browser.awaitText("h1", "closed early");
			assertThat(browser.text("#output")).isEqualTo(reply.content());
			assertThat(browser.text("#output .closing")).endsWith("\"total\":0}");
			assertThat(browser.text("#curl")).startsWith("curl '" + this.server.url("/v1/chat/completions"));
			browser.click("#copy");
			browser.awaitText("#copy", "Copied");
		}
	}

	@Test
	void anOperatorCancelsARequestByKeyboard() {
		try (Held held = Held.start(this.server, Held.order())) {
			open("/admin/requests/" + held.id());
			Held.soon().until(() -> {
				browser.press(Keys.TAB);
				return "cancel".equals(browser.run("return document.activeElement.id"));
			});
			// The focus must outlast a redrawing.
			String seen = browser.text(".facts");
			Held.soon().until(() -> !browser.text(".facts").equals(seen));
			browser.press(Keys.ENTER);
			browser.confirm();
			held.reply().join().error(422, "request_cancelled", null);
			browser.awaitText("h1", "cancelled");
		}
	}

	@Test
	void thePlaygroundChecksASchemaAndADocumentAndRunsAPrompt() {
		open("/admin/playground");
		browser.click("#compile");
		browser.awaitText("#enforced", "Fully enforced");
		assertThat(Request.json(browser.text(".sample")).propertyNames()).contains("name", "born", "field",
				"known_for");
		browser.type("#document", "{\"name\": \"<b>é\", \"born\": 1x}");
		browser.click("#check");
		browser.awaitText("#verdict", "Rejected at /born");
		assertThat(browser.text("#verdict mark")).isEqualTo("x");
		assertThat(browser.text("#verdict pre")).contains("<b>é");
		browser.type("#schema", "{\"type\": \"int\", \"maximum\": 120}");
		browser.click("#compile");
		browser.awaitText("#enforced", "is read as \"integer\"");
		browser.type("#document", "420");
		browser.click("#check");
		browser.awaitText("#verdict", "420 is more than the maximum, 120");

		browser.type("#prompt", Run.of(Held.writing("{\"name\":\"<b>Ada", Held.numbers(300, " "))).tag());
		browser.type("#schema", "{\"required\": [\"name\"], \"type\": \"object\"}");
		browser.type("#max-tokens", "2000");
		browser.click("#run");
		browser.awaitText("#reply", "<b>Ada1 38");
		browser.click("#finish");
		browser.awaitText("#outcome", "validfinish_reason: length");
		assertThat(Request.json(browser.text("#reply")).get("name").asString()).startsWith("<b>Ada");

		browser.type("#schema", "{\"pattern\": \"^(.+)\\\\1$\"}");
		browser.click("#compile");
		browser.awaitText("#enforced", "Partly enforced");
		browser.type("#schema", "{\"type\": \"text\"}");
		browser.click("#compile");
		browser.awaitText("#enforced .error", "/type");
		assertThat(browser.takeErrors()).singleElement().asString().contains("400");
	}

	@Test
	void everyPageFitsANarrowScreenInTheDark() {
		String id = this.server.send(Held.order().with("max_tokens", 30)).header("x-request-id");
		browser.setScreen(360, "dark");
		try (Held held = Held.start(this.server, Held.order())) {
			for (String page : List.of("/requests", "/requests/" + id, "/requests/" + held.id(), "/fallbacks",
					"/schemas", "/playground", "")) {
				open("/admin" + page);
				assertThat(browser.run("return document.compatMode")).as(page).isEqualTo("CSS1Compat");
				assertThat((Long) browser.run("return document.documentElement.scrollWidth")).as(page)
					.isLessThanOrEqualTo(360);
			}
			assertThat(browser.run("return getComputedStyle(document.body).backgroundColor"))
				.isEqualTo("rgb(17, 20, 21)");
			assertThat(browser.run("return document.querySelectorAll('.plot canvas').length")).isEqualTo(4L);
		}
		finally {
			browser.setScreen(1280, "light");
		}
	}

	@Test
	void aSwaggerExampleRunsAsItStands() {
		open("/swagger-ui.html");
		browser.click("[data-path='/v1/chat/completions']");
		browser.awaitText(".examples-select select", "ExtractionA unionRecursionA tool call");
		browser.click(".examples-select option:nth-child(2)");
		browser.click("button.execute");
		browser.awaitText(".live-responses-table tbody .response-col_status", "200");
		assertThat(browser.text(".live-responses-table .highlight-code")).contains("\"valid\": true", "shape");
	}

}
