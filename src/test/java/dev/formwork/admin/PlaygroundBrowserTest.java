package dev.formwork.admin;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class PlaygroundBrowserTest extends InBrowser {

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

	@ParameterizedTest
	@ValueSource(strings = { "{\"type\": \"json_schema\", \"json_schema\": {\"name\": \"n\", \"schema\": %s}}",
			"{\"type\": \"function\", \"function\": {\"name\": \"n\", \"parameters\": %s}}",
			"{\"name\": \"n\", \"schema\": %s}" })
	void aWrapperIsNotCalledEnforcedAndCanBeUnwrapped(String wrapper) {
		open("/admin/playground");
		browser.paste("#schema", wrapper.formatted("{\"type\": \"integer\", \"maximum\": 12345678901234567891}"));
		browser.click("#compile");
		browser.awaitText("#enforced", "is a wrapper");
		assertThat(browser.count("#enforced .error")).isOne();
		browser.takeErrors();
		browser.click(".unwrap");
		browser.awaitText("#enforced .good", "Fully enforced");
		assertThat(browser.find("#schema").getDomProperty("value")).contains("12345678901234567891")
			.doesNotContain("name");
	}

	@Test
	void aVerdictNamesItsRuleAndGoesWithItsText() {
		open("/admin/playground");
		browser.paste("#schema", "{\"type\": \"object\", \"requierd\": [\"a\"]}");
		browser.click("#compile");
		browser.awaitText("#enforced", "Did you mean 'required'?");
		assertThat(browser.count("#enforced .good")).isZero();
		browser.paste("#schema", "{\"properties\": {\"a\": {}, \"b\": {}}, \"required\": [\"a\", \"b\"]}");
		assertThat(browser.text("#enforced")).isEmpty();
		browser.paste("#document", "{\"a\": 1}");
		browser.click("#check");
		browser.awaitText("#verdict", "The required key 'b' is missing");
		browser.paste("#document", "{\"b\": 1, \"a\": 2}");
		assertThat(browser.text("#verdict")).isEmpty();
		browser.click("#check");
		browser.awaitText("#verdict", "property_order");
		browser.click("#to-constraints");
		browser.click("#property_order option:last-child");
		open("/admin/playground");
		assertThat(browser.text("#changed")).isEqualTo("property_order: any");
		browser.click("#check");
		browser.awaitText("#verdict .good", "Accepted");
	}

	@Test
	void aMistakeFarDownIsScrolledTo() {
		open("/admin/playground");
		browser.paste("#schema", "{\"enum\": [\n" + "\"é😀\",\n".repeat(68) + "1\n  @,\n" + "2,\n".repeat(50) + "3]}");
		browser.click("#compile");
		browser.awaitText("#enforced .error", "line 71, column 3");
		assertThat(browser
			.run("""
					const box = document.getElementById('schema');
					const line = box.scrollHeight / 122;
					return box.value.slice(box.selectionStart, box.selectionEnd) + (box.scrollTop < 70 * line && 71 * line < box.scrollTop + box.clientHeight)"""))
			.isEqualTo("@true");
		assertThat(browser.takeErrors()).singleElement().asString().contains("400");
	}

	@Test
	void aGrammarIsCheckedAndRun() {
		open("/admin/playground");
		browser.click("#syntax [value=lark]");
		browser.paste("#document", "Ada was born in 18");
		browser.click("#check");
		browser.awaitText("#verdict", "the text ends where the grammar expects the rest of YEAR");
		browser.paste("#prompt", Run.of(says("Ada was born in 1815.")).tag());
		browser.click("#run");
		browser.awaitText("#outcome", "validfinish_reason: stop");
		assertThat(browser.text("#reply")).isEqualTo("Ada was born in 1815.");
	}

	@Test
	void aReplyIsShownAsFieldsAndItsRequestCanBeCopied() throws Exception {
		open("/admin/playground");
		browser.paste("#schema",
				"{\"properties\": {\"名前\": {\"maxLength\": 30, \"type\": \"string\", \"nullable\": true}, \"العمر\": {\"maximum\": 100}}}");
		browser.paste("#prompt",
				"山田 is 250, it's \"said\" \\ $HOME " + Run.of(says("{\"名前\": \"山田\", \"العمر\": 250}")).tag());
		browser.click("#run");
		browser.awaitText("#review .flagged", "which maximum forbids");
		assertThat(browser.text("#review mark")).isEqualTo("山田");
		browser.requireFit("playground");
		browser.click("#copy-python");
		browser.awaitText("#copy-python", "Copied");
		assertThat(Request.json(Shell.run(browser.text("#curl"))).at("/choices/0/message/content").asString())
			.isEqualTo(browser.text("#reply"));
		assertThat(browser.text("#python")).contains("\"nullable\": True", "base_url=\"" + this.server.url("/v1"));
		assertThat(Shell.run("python3 -c 'import ast, sys; print(len(ast.parse(sys.stdin.read()).body))' <<'PYTHON'\n"
				+ browser.text("#python") + "PYTHON\n"))
			.isEqualTo("5\n");
	}

	@Test
	void samplesVaryToTheirEnds() {
		String keys = IntStream.range(0, 40).mapToObj("\"k%d\""::formatted).collect(Collectors.joining(","));
		open("/admin/playground");
		browser.paste("#schema", "{\"type\": \"object\", \"required\": [" + keys
				+ "], \"patternProperties\": {\"k\": {\"type\": \"string\"}}}");
		browser.click("#compile");
		browser.awaitText("#enforced", "Random samples");
		assertThat((List<?>) browser
			.run("return [...document.querySelectorAll('.sample')].map((sample) => sample.textContent.slice(-40))"))
			.hasSize(3)
			.doesNotHaveDuplicates();
	}

}
