package dev.formwork.admin;

import java.util.List;
import java.util.stream.IntStream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class DashboardBrowserTest extends InBrowser {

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
	void aFailedActionAndAFrozenPageSaySo() {
		try (Held held = Held.start(this.server, Held.order())) {
			open("/admin/requests/" + held.id());
			browser.run("getSelection().selectAllChildren(document.querySelector('h1'))");
			browser.awaitText("#pause", "Paused by selection");
			browser.setOffline(true);
			browser.click("#finish");
			browser.awaitText("#trouble", "the server cannot be reached");
			browser.awaitText("#pause", "No connection");
			browser.setOffline(false);
			browser.click("#finish");
			browser.awaitText("#reason", "an operator finished the request");
			assertThat(browser.find("#trouble").isDisplayed()).isFalse();
			browser.takeErrors();
		}
	}

	@Test
	void aRequestIsFoundByAnyPartOfItsIdAndByItsTraits() {
		Reply cut = this.server.send(Held.order().model("llama").with("max_tokens", 30));
		String id = cut.header("x-request-id");
		String other = this.server.send(chat(says("Hello"))).header("x-request-id");
		open("/admin/requests");
		browser.type("#id", id.substring(9, 20));
		browser.click("#search");
		Held.soon().until(() -> browser.count("[data-request]") == 1 && browser.count("#to-" + id) == 1);
		String schema = this.server.get("/actuator/decoding/" + id).json().at("/schema/id").asString();
		for (String query : List.of("id=" + cut.json().get("id").asString(), "schema=" + schema, "model=llama",
				"outcome=closed_early", "event=closed_early")) {
			open("/admin/requests?" + query);
			assertThat(List.of(browser.count("#to-" + id), browser.count("#to-" + other))).as(query)
				.containsExactly(1L, 0L);
		}
		open("/admin/requests/" + browser.text("#to-" + id));
		assertThat(browser.text("h1")).startsWith(id);
		assertThat(browser.text("#arrival")).matches("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d UTC");
	}

	@Test
	void refusalsAreKeptApartAndCanAllBeFound() {
		String real = this.server.send(chat(says("Hello"))).header("x-request-id");
		IntStream.range(0, 210).forEach((_) -> this.server.send(chat("hi").model("unknown")));
		String unreadable = this.server.post("/v1/chat/completions", "{").header("x-request-id");
		open("/admin/requests");
		browser.awaitText("#refused [data-request=" + unreadable + "]", "refused");
		browser.awaitText("#recent [data-request=" + real + "]", "completed");
		browser.click("#to-" + unreadable);
		browser.awaitText("#live .error", "Status 400: ");
	}

	@Test
	void modelsAreLoadedAndUnloaded() {
		this.server.post("/actuator/models", "{\"action\": \"unload\", \"model\": \"gemma\"}");
		open("/admin/models");
		browser.click("[data-model=gemma] button");
		browser.awaitText("[data-model=gemma]", "gemma_4");
		assertThat(browser.text("[data-model=gemma]")).contains("ready", "16,384", "Unload");
		browser.click("[data-model=gemma] button");
		browser.awaitText("[data-model=gemma]", "not loaded");
		browser.type("#model", "broken");
		browser.click("#add");
		browser.awaitText("#failure", "its weights are missing");
		browser.requireFit("models");
	}

	@Test
	void aBrowserAtTheRootGetsTheDashboardAndAClientAnError() {
		open("/");
		browser.awaitText("h1", "Overview");
		assertThat(browser.count(".plot canvas")).isEqualTo(4);
		assertThat(this.server.get("/").json().has("error")).isTrue();
	}

	@Test
	void aModelIsDescribedByItsSwaggerExample() {
		open("/swagger-ui.html");
		browser.click("[data-path='/v1/models/{id}']");
		browser.click("button.execute");
		browser.awaitText(".live-responses-table tbody .response-col_status", "200");
	}

	@Test
	void aSwaggerExampleRunsAsItStands() {
		open("/swagger-ui.html");
		browser.click("[data-path='/v1/chat/completions']");
		browser.awaitText(".examples-select select", "ExtractionA unionRecursionA tool callA grammar");
		browser.click(".examples-select option:nth-child(2)");
		browser.click("button.execute");
		browser.awaitText(".live-responses-table tbody .response-col_status", "200");
		assertThat(browser.text(".live-responses-table .highlight-code")).contains("\"valid\": true", "shape");
	}

}
