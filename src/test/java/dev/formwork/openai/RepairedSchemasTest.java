package dev.formwork.openai;

import java.util.Map;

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

/** A backtick stands for a quote. */
class RepairedSchemasTest {

	private static final String SCHEMA_PARAM = "response_format.json_schema.schema";

	private static final String WEIGH = q("{`type`:`dict`,`properties`:{`kg`:{`type`:`float`}}}");

	private static final String PING = q("{`type`:`object`,`properties`:[]}");

	private static final String CALL = q("<tool_call>\n{`name`: `weigh`, `arguments`: {`kg`:1.5}}\n</tool_call>");

	private final TestServer server = TestServer.scripted();

	/** The last column is the code of the refusal without repairs, if there is one. */
	@ParameterizedTest
	@CsvSource(delimiter = ';',
			textBlock = """
					{`type`:`string`,`nullable`:true}                         ; null    ; /nullable ;
					{`type`:`INTEGER`}                                        ; 12      ; /type     ; schema_invalid
					{`properties`:{`a`:{`required`:true}}}                    ; {`a`:1} ; /properties/a/required ; schema_invalid
					{`type`:`array`,`items`:null}                             ; [1]     ; /items    ; schema_invalid
					{`type`:`string`,`format`:`time`,`pattern`:`^[0-9:]{5}$`} ; `14:31` ; /format   ; schema_unsatisfiable
					{`type`:`string`,`pattern`:`(?i)^on$`}                    ; `ON`    ; /pattern  ; schema_invalid
					{`type`:`string`,`pattern`:`^[[:alpha:]]+$`}              ; `mira`  ; /pattern  ;
					{`type`:`string`,`pattern`:`^\\\\Q1+1\\\\E$`}             ; `1+1`   ; /pattern  ;
					{`type`:`string`,`pattern`:`^(?>a+)b++$`}                 ; `aabb`  ; /pattern  ; schema_invalid
					""")
	void aRepairIsReportedAndCanBeSwitchedOff(String schema, String text, String pointer, String refusal) {
		Request request = chat(says(q(text))).schema(q(schema)).with("max_tokens", 30);
		for (boolean streamed : new boolean[] { false, true }) {
			Reply reply = this.server.send(request.streamed(streamed));
			assertThat(reply.content()).isEqualTo(q(text));
			assertThat(reply.valid()).isTrue();
			assertThat(reply.fallbacks()).containsExactly("schema_repaired " + pointer);
		}
		Reply plain = this.server.send(request.constraint("repair_schema", false));
		if (refusal != null) {
			plain.error(400, refusal, SCHEMA_PARAM);
		}
		else {
			assertThat(plain.content()).isNotEqualTo(q(text));
			assertThat(plain.fallbackTypes()).doesNotContain("schema_repaired");
		}
	}

	@Test
	void thePromptShowsTheRepairedSchema() {
		Run answer = Run.of(says("null"));
		this.server.send(chat(answer.tag()).schema(q("{`type`:`str`,`nullable`:true}")));
		assertThat(answer.prompt()).contains("string | null");
		Run call = Run.of(says(CALL));
		this.server.send(chat(call.tag()).model("hermes").tool("weigh", WEIGH));
		assertThat(call.prompt()).contains("number").doesNotContain("float");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void everyOfferedToolsRepairsAreReported(boolean streamed) {
		Request request = chat(says(CALL)).model("hermes").tool("weigh", WEIGH).tool("ping", PING).streamed(streamed);
		Reply reply = this.server.send(request);
		assertThat(reply.calls()).containsExactly(q("weigh {`kg`:1.5}"));
		assertThat(reply.fallbacks()).containsExactly("schema_repaired /type", "schema_repaired /properties/kg/type",
				"schema_repaired /properties");
		assertThat(reply.report().at("/events/2/detail").asString()).startsWith("Tool 'ping': ");
		Map<String, Object> onlyWeigh = Map.of("type", "function", "function", Map.of("name", "weigh"));
		assertThat(this.server.send(request.with("tool_choice", onlyWeigh)).fallbacks()).hasSize(2);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void responsesReportThemToo(boolean streamed) {
		JsonNode response = this.server
			.send(response(says(CALL)).model("hermes")
				.withJson("tools", q("[{`type`:`function`,`name`:`weigh`,`parameters`:") + WEIGH + "}]")
				.with("stream", streamed))
			.json();
		assertThat(response.at("/output/0/arguments").asString()).isEqualTo(q("{`kg`:1.5}"));
		assertThat(response.get("constraint_report").findValuesAsString("type")).containsExactly("schema_repaired",
				"schema_repaired");
	}

	@Test
	void emptyPropertiesAreAMapInAnAnswerAndNoArgumentsInATool() {
		String empty = q("{`type`:`object`,`properties`:{}}");
		Reply answer = this.server.send(chat(says(q("{`kg`:1.5}"))).schema(empty));
		assertThat(answer.content()).isEqualTo(q("{`kg`:1.5}"));
		assertThat(answer.fallbacks()).isEmpty();
		assertThat(
				this.server.send(chat(says(CALL)).model("hermes").tool("weigh", empty).with("max_tokens", 60)).calls())
			.contains("weigh {}");
	}

	@Test
	void guidedRegexIsRepairedToo() {
		Reply reply = this.server.send(chat(says("OFF")).with("guided_regex", "(?i)on|of[[:lower:]]"));
		assertThat(reply.content()).isEqualTo("OFF");
		assertThat(reply.fallbacks()).containsExactly("schema_repaired /pattern");
	}

	@Test
	void aPatternThatCanNeverBeCheckedIsRefusedBeforeTheModelRuns() {
		Run run = Run.of(says(q("`a`")));
		assertThat(this.server.send(chat(run.tag()).schema(q("{`pattern`:`\\\\p{Letters}`}")))
			.error(400, "schema_invalid", SCHEMA_PARAM)).contains("/pattern", "Letters");
		assertThat(run.steps()).isZero();
	}

	@Test
	void pointersNameTheSchemaAsItWasWritten() {
		Request relaxed = chat(says("null")).schema(q("{`nullable`:true,`allOf`:[{`pattern`:`(a)\\\\1`}]}"));
		assertThat(this.server.send(relaxed).fallbacks()).contains("keyword_relaxed /allOf/0/pattern");
		assertThat(this.server.send(relaxed.schema(q("{`nullable`:true,`allOf`:[{`minimum`:`1`}]}")))
			.error(400, "schema_invalid", SCHEMA_PARAM)).contains("at /allOf/0/minimum");
	}

}
