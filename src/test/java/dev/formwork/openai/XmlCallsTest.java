package dev.formwork.openai;

import java.util.List;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** Qwen's calls in XML, in which only the schema gives a value its type. */
class XmlCallsTest {

	private final TestServer server = TestServer.scripted();

	private static Request call(String schema, String parameters) {
		return chat(says("<tool_call>\n<function=f>\n" + parameters + "</function>\n</tool_call>")).model("qwen-xml")
			.tool("f", schema);
	}

	private static Request callWith(String schema, String value) {
		return call("{\"properties\": {\"v\": " + schema + "}}", "<parameter=v>\n" + value + "\n</parameter>\n");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			{"type": "string"}                 | 42                    | "42"
			{"type": "string"}                 | None                  | "None"
			{"type": "string"}                 | ``                    | ""
			{"type": "string"}                 | say "a\\b"            | "say \\"a\\\\b\\""
			{"type": "string"}                 | ¶a¶¶<p>¶</p>¶         | "\\na\\n\\n<p>\\n</p>\\n"
			{"type": "string"}                 | a¶</parameters>       | "a\\n</parameters>"
			{"type": "string", "maxLength": 2} | é😀                    | "é😀"
			{"enum": ["a", "a<b", "a\\nb"]}    | a¶b                   | "a\\nb"
			{"type": "integer"}                | -42                   | -42
			{"type": "number"}                 | 1.5e3                 | 1.5e3
			{"type": "boolean"}                | true                  | true
			{"type": "boolean"}                | False                 | false
			{"type": "array"}                  | [1, "a, b}", {"c": 2}] | [1,"a, b}",{"c":2}]
			{"type": "object"}                 | {¶  "a": "</b>\\n"¶}  | {"a":"</b>\\n"}
			{"type": ["string", "null"]}       | None                  | null
			{"type": ["string", "null"]}       | null                  | null
			{"type": ["string", "null"]}       | None of them          | "None of them"
			{"type": ["string", "null"]}       | 42                    | "42"
			{}                                 | 42                    | 42
			{}                                 | 42 Main St            | "42 Main St"
			{}                                 | 42¶43                 | "42\\n43"
			{}                                 | 007                   | "007"
			{}                                 | [1, 2]                | [1,2]
			{}                                 | [1, 2                 | "[1, 2"
			{}                                 | {"a": 1}¶{"a": 2}     | "{\\"a\\": 1}\\n{\\"a\\": 2}"
			{}                                 | "quoted"              | "\\"quoted\\""
			""")
	void aValueHasTheTypeThatItsSchemaAllows(String schema, String written, String expected) {
		for (String whitespace : List.of("flexible", "spaced", "compact")) {
			Reply reply = this.server
				.send(callWith(schema, written.replace('¶', '\n')).constraint("whitespace", whitespace).streamed(true));
			assertThat(reply.calls()).containsExactly("f {\"v\":" + expected + "}");
			assertThat(reply.fallbacks()).isEmpty();
		}
	}

	@Test
	void parametersBecomeMembers() {
		assertThat(this.server.send(call("{}", "")).calls()).containsExactly("f {}");
		assertThat(this.server.send(call("{}", "<parameter=a b>\n1</parameter>\n<parameter=\"c>\nd</parameter>\n"))
			.calls()).containsExactly("f {\"a b\":1,\"\\\"c\":\"d\"}");
	}

	@Test
	void aStringStreamsAsItIsWritten() {
		Reply reply = this.server.send(callWith("{\"type\": \"string\"}", "Paris\nOslo").streamed(true));
		assertThat(reply.events())
			.extracting((chunk) -> chunk.at("/choices/0/delta/tool_calls/0/function/arguments").asString(""))
			.containsSubsequence("\"Paris", "\\nOslo");
	}

	@Test
	void aTokenThatRunsPastTheClosingTagIsMasked() {
		Script script = says("<tool_call>\n<function=f>\n<parameter=v>\na\n</parameter>\n</function>\n</tool_call>")
			.then((turn) -> turn.boost(">(", turn.output().endsWith("</parameter") ? 1000 : 0));
		Reply reply = this.server.send(chat(script).model("qwen-xml").tool("f", "{}"));
		assertThat(reply.calls()).containsExactly("f {\"v\":\"a\"}");
		assertThat(reply.fallbacks()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"type": "integer", "maximum": 100} | 250
			{"enum": ["celsius", "fahrenheit"]} | kelvin
			{"type": "string", "maxLength": 4}  | Oslo N
			""")
	void anOverruledValueIsReported(String schema, String written) {
		Reply reply = this.server.send(callWith(schema, written).with("max_tokens", 80));
		assertThat(reply.valid()).isTrue();
		assertThat(reply.fallbacks()).contains("value_overruled /v");
		assertThat(reply.report().findValuesAsString("wanted")).containsExactly(written);
	}

	/** The noise is steered towards the symbols on which the readings part. */
	@Test
	void whateverTheModelWantsTheCallIsValid() {
		String parameters = """
				{"required": ["any", "mixed", "list", "code"], "properties": {"any": {},
				  "mixed": {"anyOf": [{"type": "integer", "minimum": 10}, {"enum": ["1", "1\\n<", "Tr", null, true]}]},
				  "list": {"type": "array", "items": {"type": "string", "maxLength": 3}, "minItems": 1, "maxItems": 2},
				  "code": {"type": "string", "minLength": 2, "maxLength": 5}}}""";
		Script script = (turn) -> List.of("\n", "<", "</", "parameter", ">", ">\n", ">(", "1", "[", "\"", "]", "N", "T")
			.forEach((token) -> turn.boost(token, 5));
		for (int seed = 0; seed < 60; seed++) {
			Reply reply = this.server.send(chat(script).model("qwen-xml")
				.tool("f", parameters)
				.with("tool_choice", "required")
				.with("parallel_tool_calls", false)
				.with("temperature", 1)
				.with("max_tokens", 200 + seed)
				.with("seed", seed));
			assertThat(reply.valid()).as(reply.text()).isTrue();
			assertThat(reply.fallbackTypes()).doesNotContain("engine_fault");
		}
	}

}
