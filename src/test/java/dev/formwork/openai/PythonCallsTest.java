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

/** LFM2's calls, which are written as Python's. */
class PythonCallsTest {

	private final TestServer server = TestServer.scripted();

	private static Request call(String schema, String arguments) {
		return chat(says("<|tool_call_start|>[f(" + arguments + ")]<|tool_call_end|>")).model("lfm").tool("f", schema);
	}

	private static Request callWith(String schema, String value) {
		return call("{\"properties\": {\"v\": " + schema + "}}", "v=" + value);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			{"type": "string"}          | "it's (a=1)"            | "it's (a=1)"
			{"type": "string"}          | 'it\\'s "so"'           | "it's \\"so\\""
			{"type": "string"}          | "a\\n\\\\\\""           | "a\\n\\\\\\""
			{"type": "string"}          | '\\d+'                  | "\\\\d+"
			{"type": "string"}          | "\\ud83d\\ude00"        | "\\ud83d\\ude00"
			{"enum": ["it's", "it is"]} | 'it\\'s'                | "it's"
			{"type": "number"}          | -1.5E3                  | -1.5E3
			{"type": "boolean"}         | False                   | false
			{"type": "boolean"}         | true                    | true
			{}                          | None                    | null
			{}                          | [1, 'a, b)', [True]]    | [1,"a, b)",[true]]
			{}                          | {'a': {"b":None}, 'c': 2} | {"a":{"b":null},"c":2}
			""")
	void aPythonValueBecomesJson(String schema, String written, String expected) {
		Reply reply = this.server.send(callWith(schema, written).streamed(true));
		assertThat(reply.calls()).containsExactly("f {\"v\":" + expected + "}");
		assertThat(reply.fallbacks()).isEmpty();
	}

	@Test
	void keywordArgumentsBecomeMembers() {
		assertThat(this.server.send(call("{}", "")).calls()).containsExactly("f {}");
		assertThat(this.server.send(call("{}", "a=1, b='x',c=2")).calls())
			.containsExactly("f {\"a\":1,\"b\":\"x\",\"c\":2}");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			{"type": "integer", "maximum": 100} | 250       | 250
			{"enum": ["celsius", "fahrenheit"]} | 'kelvin'  | kelvin
			{"type": "string", "maxLength": 4}  | "Oslo's"  | Oslo's
			""")
	void anOverruledValueIsReported(String schema, String written, String wanted) {
		Reply reply = this.server.send(callWith(schema, written).with("max_tokens", 80));
		assertThat(reply.valid()).isTrue();
		assertThat(reply.report().findValuesAsString("wanted")).containsExactly(wanted);
	}

	/** The noise is steered towards quotes, escapes and brackets. */
	@Test
	void whateverTheModelWantsTheCallIsValid() {
		String parameters = """
				{"required": ["any", "a=b", "list", "code"], "properties": {"any": {},
				  "a=b": {"enum": ["'", "\\"\\\\", "\\u0001😀", null, true, {"k": [false]}]},
				  "list": {"type": "array", "items": {"type": "string", "maxLength": 3}, "minItems": 1, "maxItems": 2},
				  "code": {"type": "string", "minLength": 2, "maxLength": 5}}}""";
		Script script = (turn) -> List.of("'", "\"", "\\", "u", "d", "=", ")", "')", ",", " ", "[", "]", "}", "N", "T")
			.forEach((token) -> turn.boost(token, 5));
		for (int seed = 0; seed < 60; seed++) {
			Reply reply = this.server.send(chat(script).model("lfm")
				.tool("f", parameters)
				.with("tool_choice", "required")
				.with("parallel_tool_calls", false)
				.with("temperature", 1)
				.with("max_tokens", 80 + seed)
				.with("seed", seed));
			assertThat(reply.valid()).as(reply.text()).isTrue();
			assertThat(reply.fallbackTypes()).doesNotContain("engine_fault");
		}
	}

}
