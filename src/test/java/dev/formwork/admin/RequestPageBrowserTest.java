package dev.formwork.admin;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** What the pages of a request and of its schema say about a value. */
class RequestPageBrowserTest extends InBrowser {

	private static final String LONG = "a_key_that_goes_on_and_on_without_any_place_to_break_";

	private static final String SCHEMA = """
			{"type": "object", "required": ["LONG1", "名前", "عنوان", "LONG2", "LONG3"], "properties": {
			  "LONG1": {"type": "int", "maximum": 120}, "名前": {"type": "string", "maxlength": 9},
			  "عنوان": {"type": "object", "required": ["مدينة"], "properties": {"مدينة": {"type": "string"}}},
			  "LONG2": {"enum": ["tea", "coffee"]}, "LONG3": {"type": "array", "items": {"type": "string"}}},
			 "description": "%s"}""".replace("LONG", LONG).formatted("long ".repeat(1000) + "end");

	private static final String START = "{\"LONG1\":420,\"名前\":\"山田太郎\",\"عنوان\":{\"مدينة\":\"القاهرة".replace("LONG",
			LONG);

	private static Request request(Script script) {
		return chat("😀 山田太郎 is 420, and lives in القاهرة. " + Run.of(script).tag())
			.constraint("describe_schema", false)
			.withJson("response_format", "{\"type\": \"json_schema\", \"json_schema\": {\"name\": \"" + LONG
					+ "customer\", \"schema\": " + SCHEMA + "}}");
	}

	private static Request whole() {
		return request(says(START
				+ "\"},\"LONG2\":\"tea\",\"LONG3\":[\"<b>%s\"]}".replace("LONG", LONG).formatted("x".repeat(200))));
	}

	@Test
	void eachFieldHasItsConfidenceItsSourceAndWhatOverruledIt() {
		sendAndOpen(whole());
		assertThat(browser.text("#fields .flagged").replaceAll("\\s+", " ")).contains(LONG + "1", "42 ",
				"The model wanted 420, which maximum forbids");
		assertThat(browser.text("#fields tr:nth-child(2) .confidence")).containsPattern("\\d+%");
		browser.click("#fields tr:nth-child(3) a");
		assertThat(browser.text("mark:target")).isEqualTo("القاهرة");
		assertThat(browser.count("#fields b")).isZero();
		assertThat(browser.run(
				"const [outer, inner] = document.querySelectorAll('#fields tr:nth-child(3) .pointer bdi'); return outer.offsetLeft < inner.offsetLeft"))
			.isEqualTo(true);
		browser.requireFit("request");
	}

	@Test
	void aSchemasPageSaysWhatToMend() {
		this.server.send(whole().constraint("whitespace", "compact"));
		this.server.send(whole().with("max_tokens", 300));
		String id = sendAndOpen(whole()).header("x-request-id");
		browser.click(".facts .schema-name");
		browser.awaitText("h1", LONG + "c");
		assertThat(browser.text("#tallies tbody tr")).contains(LONG + "1", "maximum");
		assertThat(browser.text("#tallies")).contains(LONG + "3/*");
		assertThat(browser.text("#notes")).contains("is read as \"integer\"", "Did you mean 'maxLength'?");
		assertThat(browser.count("#to-" + id)).isOne();
		String text = browser.text("#text");
		assertThat(Request.json(text)).isEqualTo(Request.json(SCHEMA));
		assertThat(text).contains("\n  \"type\": \"object\",\n");
		String schema = browser.text("h1 small");
		browser.requireFit("schema");
		browser.click("#copy");
		browser.awaitText("#copy", "Copied");
		browser.click("#open");
		browser.awaitText("h1", "Playground");
		assertThat(browser.find("#schema").getDomProperty("value")).isEqualTo(text);
		open("/admin/schemas");
		assertThat(browser.count("#schema-" + schema)).isOne();
		browser.requireFit("schemas");
		open("/admin/fallbacks?schema=" + schema);
		browser.requireFit("fallbacks");
		assertThat((Long) browser
			.run("return Math.max(...[...document.querySelectorAll('tr')].map((row) => row.offsetHeight))"))
			.isLessThan(150);
	}

	@Test
	void aStuckRequestFitsEveryPageAndKeepsItsDiagnosis() {
		String start = START + "\"},\"LONG2\":\"tea\",\"LONG3\":[\"".replace("LONG", LONG);
		try (Held held = Held.start(this.server,
				request(says(start + "日本".repeat(300)).then(Held.slowAfter(start.length() + 100))).with("max_tokens",
						3000))) {
			held.awaitRow("/diagnosis/kind", "repetition");
			open("/admin");
			browser.awaitText("#stuck", LONG);
			browser.requireFit("overview");
			open("/admin/requests");
			browser.requireFit("requests");
			open("/admin/requests/" + held.id());
			browser.awaitText("#wanted", "⟨");
			assertThat(browser.text("#wanted")).containsPattern("⟨[89A-E]\\p{XDigit}⟩").doesNotContain("\uFFFD");
			browser.requireFit("live-request");
			browser.click("#finish");
			browser.awaitText("#reason", "an operator finished");
			assertThat(browser.text("#live")).contains("Repetition");
		}
	}

	@Test
	void aGrammarsRuleInForceIsShown() {
		try (Held held = Held.start(this.server, chat(Held.writing("[(1", " " + Held.numbers(200, " ") + ")]"))
			.with("grammar", "root ::= \"[\" group \"]\"\ngroup ::= \"(\" numbers \")\"\nnumbers ::= [0-9 ]+"))) {
			open("/admin/requests/" + held.id());
			browser.awaitText("#rule", "numbers");
			assertThat(browser.text("#rule-1")).isEqualTo("group ::= \"(\" numbers \")\"");
			browser.requireFit("grammar-request");
			browser.click("#finish");
			assertThat(held.reply().join().content()).endsWith(")]");
		}
	}

	@Test
	void plainTextSaysWhyItEnded() {
		sendAndOpen(chat(says("Hello world")).with("stop", "wor"));
		assertThat(browser.text("#reason")).contains("a stop string");
		sendAndOpen(chat(says("Hello world and more")).with("max_tokens", 2));
		assertThat(browser.text("#reason")).contains("budget of 2 tokens");
		sendAndOpen(chat(says("Hello")));
		assertThat(browser.count("#reason")).isZero();
	}

	@Test
	void theFiguresAreThoseOfTheUsageAndFillerIsNoSpeed() {
		Run retried = Run.of((turn) -> says(turn.prompt().contains("At the root") ? "\"abab\"" : "\"abc\"").rank(turn));
		Reply reply = sendAndOpen(chat(retried.tag()).schema("{\"type\": \"string\", \"pattern\": \"^(.+)\\\\1$\"}"));
		assertThat(browser.text(".facts").replaceAll("\\s+", " ")).contains("Try2",
				"Tokens" + reply.usage("completion_tokens") + " ", "Prompt" + reply.usage("prompt_tokens") + " · "
						+ reply.usage("prompt_tokens_details/cached_tokens") + " cached");
		try (Held held = Held.start(this.server,
				chat(Held.writing("\"", Held.numbers(300, " "))).schema("{\"type\": \"string\", \"minLength\": 3000}")
					.with("max_tokens", 4000))) {
			Held.soon().until(() -> held.row().get("tokens").asInt() > 10);
			held.act("finish");
			assertThat(held.reply().join().usage("completion_tokens")).isGreaterThan(500);
			// Each of the model's own tokens takes 30 ms or more.
			assertThat(held.detail().get("tokens_per_second").asDouble()).isLessThan(50);
		}
	}

	@Test
	void aCopiedCommandGivesTheSameAnswerHoweverLongItIs() throws Exception {
		Reply reply = sendAndOpen(chat(Script.NOISE).with("temperature", 2)
			.with("max_tokens", 20)
			.with("padding", "it's $HOME\nJSON\n".repeat(9000)));
		assertThat(Request.json(Shell.run(browser.text("#curl"))).get("choices"))
			.isEqualTo(reply.json().get("choices"));
	}

	@Test
	void eventsThatDoNotFitAreCounted() {
		sendAndOpen(
				chat(says("[")).schema("{\"type\": \"array\", \"minItems\": 150, \"items\": {\"type\": \"string\"}}")
					.constraint("on_budget", "fill")
					.with("max_tokens", 304));
		assertThat(browser.text("#dropped")).containsPattern("\\d+ more events did not fit");
	}

}
