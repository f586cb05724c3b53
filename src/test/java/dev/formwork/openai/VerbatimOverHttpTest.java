package dev.formwork.openai;

import java.util.List;
import java.util.Map;

import dev.formwork.constraint.GrammarCache;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.response;
import static dev.formwork.testing.Samples.q;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** {@code x-verbatim} on the routes. A backtick stands for a quote. */
class VerbatimOverHttpTest {

	private static final String SCHEMA_PARAM = "response_format.json_schema.schema";

	private static final String NAME = needing("");

	private static final String EMAIL = needing(",`format`:`email`");

	private final TestServer server = TestServer.scripted();

	private static String needing(String keywords) {
		return q("{`type`:`object`,`required`:[`v`],`properties`:{`v`:{`type`:`string`,`x-verbatim`:true" + keywords
				+ "}}}");
	}

	private static Request asking(String text, String reply) {
		return chat(text + " " + Run.of(says(q(reply))).tag()).with("max_tokens", 80);
	}

	private static String call(String tool, String value) {
		return "<tool_call>\n{`name`: `" + tool + "`, `arguments`: {`v`:`" + value + "`}}\n</tool_call>";
	}

	private static String valueIn(Reply reply) {
		assertThat(reply.valid()).isTrue();
		return Request.json(reply.content()).get("v").asString();
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aSpanIsWrittenWithNoEvent(boolean streamed) {
		Reply reply = this.server
			.send(asking("Meet \"Jo\" Berg at noon", "{`v`:`\\`Jo\\` Berg`}").schema(NAME).streamed(streamed));
		assertThat(valueIn(reply)).isEqualTo("\"Jo\" Berg");
		assertThat(reply.fallbacks()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', textBlock = """
			Medical Specialities ; Medical Specialisation ; true
			Medical Unit         ; Medical Units       ; true
			Medical centre       ; Medical Centre      ; false
			Medical follow-up    ; Medical follow up   ; false
			""")
	void onlyAChangeOfValueIsReported(String text, String wanted, boolean reported) {
		Reply reply = this.server
			.send(asking(text, "{`v`:`" + wanted + "`}").schema(needing(",`minLength`:" + text.length())));
		assertThat(valueIn(reply)).isEqualTo(text);
		assertThat(reply.report().findValuesAsString("keyword"))
			.isEqualTo(reported ? List.of("x-verbatim") : List.of());
		assertThat(reply.report().findValuesAsString("wanted")).isEqualTo(reported ? List.of(wanted) : List.of());
	}

	@ParameterizedTest
	@CsvSource({ "system, false", "assistant, false", "user, true" })
	void onlyUsersAndToolsAreQuoted(String role, boolean quoted) {
		Reply reply = this.server.send(chat("").schema(EMAIL)
			.with("messages", List.of(Map.of("role", role, "content", "Write to jo@example.org"),
					Map.of("role", "user", "content", Run.of(says(q("{`v`:`jo@example.org`}"))).tag()))));
		if (quoted) {
			assertThat(valueIn(reply)).isEqualTo("jo@example.org");
		}
		else {
			assertThat(reply.error(400, "schema_unsatisfiable", SCHEMA_PARAM)).contains("/properties/v/x-verbatim",
					"no span");
		}
	}

	@Test
	void theSchemaIsCompiledOnceAndNoTextOutlivesItsRequest() {
		String schema = needing(",`pattern`:`^Q[a-z]+$`");
		assertThat(valueIn(this.server.send(asking("Quito", "{`v`:`Quito`}").schema(schema)))).isEqualTo("Quito");
		long compiled = this.server.bean(GrammarCache.class).misses();
		assertThat(valueIn(this.server.send(asking("Qom", "{`v`:`Quito`}").schema(schema)))).isEqualTo("Qom");
		assertThat(this.server.bean(GrammarCache.class).misses()).isEqualTo(compiled);
	}

	@Test
	void aValueThatIsClosedEarlyIsStillASpan() {
		String text = "alpha bravo charlie delta echo foxtrot golf hotel india juliett kilo lima mike november";
		Reply reply = this.server.send(asking(text, "{`v`:`" + text + "`}").schema(NAME).with("max_tokens", 24));
		assertThat(reply.fallbackTypes()).contains("closed_early");
		assertThat(text).startsWith(valueIn(reply) + " ");
	}

	@Test
	void aToolThatTheTextCannotServeIsSkippedAndReported() {
		Run run = Run.of(says(q(call("greet", "Jo"))));
		Request request = chat("Greet Jo " + run.tag()).model("hermes").tool("post", EMAIL).tool("greet", NAME);

		Reply reply = this.server.send(request);
		assertThat(reply.calls()).containsExactly(q("greet {`v`:`Jo`}"));
		assertThat(reply.fallbacks()).containsExactly("tool_skipped /properties/v/x-verbatim");
		assertThat(run.prompt()).contains("greet").doesNotContain("post");

		Map<String, Object> onlyPost = Map.of("type", "function", "function", Map.of("name", "post"));
		assertThat(this.server.send(request.with("tool_choice", onlyPost))
			.error(400, "schema_unsatisfiable", "tools[0].function.parameters")).contains("Tool 'post'");
	}

	@Test
	void anAnswerThatNeedsAToolsResultWaitsForIt() {
		Request first = asking("How do I reach Jo?", call("find", "Jo")).model("hermes")
			.tool("find", NAME)
			.schema(EMAIL);
		assertThat(this.server.send(first).calls()).containsExactly(q("find {`v`:`Jo`}"));

		Reply second = this.server.send(first.withJson("messages",
				q("""
						[{`role`:`user`,`content`:`How do I reach Jo? %s`},
						 {`role`:`assistant`,`tool_calls`:[{`id`:`1`,`type`:`function`,`function`:{`name`:`find`,`arguments`:`{}`}}]},
						 {`role`:`tool`,`tool_call_id`:`1`,`content`:`Try jo@example.org`}]""")
					.formatted(Run.of(says(q("{`v`:`jo@example.org`}"))).tag())));
		assertThat(valueIn(second)).isEqualTo("jo@example.org");
	}

	@Test
	void responsesAreHeldToTheirInput() {
		JsonNode response = this.server
			.send(response(says("")).with("input", "Qom " + Run.of(says(q("{`v`:`Quito`}"))).tag())
				.withJson("text",
						q("{`format`:{`type`:`json_schema`,`name`:`a`,`schema`:") + needing(",`pattern`:`^Q[a-z]+$`")
								+ "}}"))
			.json();
		assertThat(Request.json(response.at("/output/0/content/0/text").asString()).get("v").asString())
			.isEqualTo("Qom");
	}

	@Test
	void theValidatorHoldsKeysToTheText() {
		String schema = q("{`type`:`object`,`propertyNames`:{`x-verbatim`:true}}");
		assertThat(this.server.send(asking("Oslo", "{`Oslo`:1}").schema(schema)).valid()).isTrue();
		assertThat(this.server.send(asking("Oslo", "{`Rome`:1}").schema(schema)).fallbackTypes())
			.contains("keyword_relaxed", "validation_failed");
	}

	@Test
	void theSchemaCheckSaysThatItHasNoText() {
		JsonNode check = this.server.post("/v1/schemas/check", q("""
				{`schema`:{`type`:`array`,`x-verbatim`:true,`items`:{`x-verbatim`:true,`verbatim`:true}},
				 `texts`:[`[\\`any\\`]`,`[\\`\\`]`]}""")).json();
		assertThat(check.get("results").findValuesAsString("accepted")).containsExactly("true", "false");
		assertThat(check.get("results").findValuesAsString("valid")).containsExactly("true", "false");
		assertThat(check.at("/results/1/keyword").asString()).isEqualTo("x-verbatim");
		assertThat(check.get("notes").findValuesAsString("detail")).satisfiesExactly(
				(note) -> assertThat(note).contains("no effect"), (note) -> assertThat(note).contains("no messages"),
				(note) -> assertThat(note).contains("Did you mean 'x-verbatim'"));
	}

}
