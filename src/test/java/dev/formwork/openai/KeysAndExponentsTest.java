package dev.formwork.openai;

import java.util.List;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Reply.assertStopsWith;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** Valid values reach the client as the model wrote them, in documents and in calls. */
class KeysAndExponentsTest {

	private static final String CONTACT = """
			{"type": "object", "properties": {"city": {"type": "string"}, "phone": {"type": "string"},
			 "email": {"type": "string"}, "name": {"type": "string"}}}""";

	private static final String ADA = """
			{"name":"Ada","email":"ada@example.org","phone":"555 0100","city":"Leeds"}""";

	private static final String VERDICT = """
			{"type": "object", "required": ["answer", "reason"], "properties": {
			 "reason": {"const": "short"}, "answer": {"const": "yes"}, "note": {"type": "string"}}}""";

	private final TestServer server = TestServer.scripted();

	private static Request call(String arguments, String parameters) {
		return chat(says("<tool_call>\n{\"name\": \"save\", \"arguments\": " + arguments + "}\n</tool_call>"))
			.model("hermes")
			.tool("save", parameters)
			.with("tool_choice", "required");
	}

	private void assertArrivesUnchanged(String value, String schema) {
		for (boolean streamed : List.of(false, true)) {
			Reply document = this.server.send(chat(says(value)).schema(schema).streamed(streamed));
			assertStopsWith(value, document);
			assertThat(document.fallbacks()).isEmpty();
			Reply called = this.server.send(call(value, schema).streamed(streamed));
			assertThat(called.calls()).containsExactly("save " + value);
			assertThat(called.valid()).isTrue();
			assertThat(called.fallbacks()).isEmpty();
		}
	}

	@Test
	void noOptionalKeyIsLostBecauseALaterOneCameFirst() {
		assertArrivesUnchanged(ADA, CONTACT);
	}

	@ParameterizedTest
	@ValueSource(strings = { "{`note`:`n`,`reason`:`short`,`answer`:`yes`}",
			"{`reason`:`short`,`note`:`n`,`answer`:`yes`}" })
	void anOptionalKeyMayComeAmongTheRequiredOnes(String value) {
		assertArrivesUnchanged(value.replace('`', '"'), VERDICT);
	}

	@Test
	void requiredKeysKeepTheirOrder() {
		Reply reply = this.server.send(chat(says("{\"answer\":\"yes\",\"reason\":\"short\"}")).schema(VERDICT));
		assertThat(json(reply.content()).propertyNames()).containsSubsequence("reason", "answer");
	}

	@Test
	void schemaOrderGivesUpTheKeysThatWerePassedOver() {
		assertStopsWith("{\"name\":\"Ada\"}",
				this.server.send(chat(says(ADA)).schema(CONTACT)
					.constraint("property_order", "schema")
					.constraint("whitespace", "compact")));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			"minimum": 0, "maximum": 1                  | 3e-4
			"minimum": 1                                | 6.02e23
			"exclusiveMinimum": 1000, "multipleOf": 0.5 | 1.5E+3
			"minimum": -1, "exclusiveMaximum": 0        | -1.6e-19
			"enum": [0.001, 0.0001]                     | 1e-4
			""")
	void aBoundedNumberKeepsItsExponent(String keywords, String number) {
		assertArrivesUnchanged("{\"rate\":" + number + "}", """
				{"type": "object", "required": ["rate"], "properties": {"rate": {"type": "number", %s}}}"""
			.formatted(keywords));
	}

	@Test
	void aBudgetThatEndsInsideAMantissaLeavesTheNumberOut() {
		String schema = "{\"type\": \"array\", \"items\": {\"type\": \"number\", \"minimum\": 0, \"maximum\": 1}}";
		Reply reply = this.server.send(chat(says("[3.14159265358979323846264338e-4]")).schema(schema)
			.constraint("on_budget", "fill")
			.with("max_tokens", 12));
		assertThat(reply.valid()).as(reply.text()).isTrue();
		assertThat(reply.content()).isEqualTo("[]");
	}

}
