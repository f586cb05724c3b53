package dev.formwork.openai;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

import dev.formwork.constraint.GrammarCache;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.response;
import static dev.formwork.testing.Samples.CITY;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** GBNF and Lark over HTTP. */
class GrammarsTest {

	private static final String SUMS = """
			root ::= "total = " sum ";"
			sum ::= sum "+" term | term
			term ::= [a-z0-9]+ | "(" sum ")"
			""";

	private static final String LARK_SUMS = """
			start: "total = " sum ";"
			sum: sum "+" term | term
			term: /[a-z0-9]+/ | "(" sum ")"
			""";

	private static final String SUM = "total = (name+(12+city))+values+(3+(4+(5+story)));";

	private final TestServer server = TestServer.scripted();

	private JsonNode check(String grammar, String... texts) {
		return this.server
			.send(new Request("/v1/grammars/check", JsonNodeFactory.instance.objectNode()).with("grammar", grammar)
				.with("texts", List.of(texts)))
			.json();
	}

	private boolean isSum(String text) {
		return check(SUMS, text).at("/results/0/accepted").booleanValue();
	}

	@Test
	void everySpellingTakesEitherSyntax() {
		for (String grammar : List.of(SUMS, LARK_SUMS)) {
			Run run = Run.of(says(SUM).preferring("Hello"));
			Request request = chat(run.tag());
			for (Request spelled : List.of(request.with("grammar", grammar),
					request.with("guided_grammar", grammar).streamed(true),
					request.with("structured_outputs", Map.of("grammar", grammar)))) {
				Reply reply = this.server.send(spelled);
				assertThat(List.of(reply.content(), reply.finishReason(), reply.valid(), reply.fallbacks()))
					.containsExactly(SUM, "stop", true, List.of());
				assertThat(run.prompt()).doesNotContain("total");
			}
		}
		assertThat(this.server.send(chat(says("Hello")).with("grammar", "")).content()).isEqualTo("Hello");
	}

	@Test
	void fixedTextIsForcedAndTheGrammarIsCompiledOnce() {
		String text = "Hello world and the word " + UUID.randomUUID();
		Run run = Run.of(Script.NOISE);
		Request request = chat(run.tag()).with("grammar", "root ::= \"" + text + "\"");
		assertThat(this.server.send(request).content()).isEqualTo(text);
		assertThat(this.server.send(request).content()).isEqualTo(text);
		assertThat(run.steps()).isLessThan(5);
		assertThat(this.server.bean(GrammarCache.class).grammars())
			.filteredOn((cached) -> cached.excerpt().contains(text))
			.singleElement()
			.matches((cached) -> cached.hits() == 1);
	}

	@ParameterizedTest
	@ValueSource(strings = { "close", "fill", "cut" })
	void atEveryBudgetThatHoldsATextTheReplyIsOne(String policy) {
		Set<String> seen = new HashSet<>();
		for (int budget = 1; budget <= 55; budget++) {
			Reply reply = this.server
				.send(chat(says(SUM)).with("grammar", SUMS).with("max_tokens", budget).constraint("on_budget", policy));
			String as = budget + ": " + reply.content() + reply.fallbacks();
			seen.addAll(reply.fallbackTypes());
			assertThat(reply.usage("completion_tokens")).as(as).isLessThanOrEqualTo(budget);
			assertThat(reply.valid()).as(as).isEqualTo(isSum(reply.content()));
			assertThat(reply.valid() || policy.equals("cut") || budget < 10).as(as).isTrue();
			assertThat(reply.content().equals(SUM)).as(as)
				.isEqualTo(reply.finishReason().equals("stop"))
				.isEqualTo(reply.fallbacks().isEmpty());
		}
		assertThat(seen.contains("closed_early")).isEqualTo(!policy.equals("cut"));
	}

	@Test
	void aModelWhoseEveryChoiceIsTooLongGetsTheEndingsOwnToken() {
		Reply reply = this.server.send(chat(says("<").then((turn) -> turn.boost("t", 10)))
			.with("grammar", "root ::= \"<\" (\"true\" | \"maybe\")")
			.with("max_tokens", 2));
		assertThat(reply.content()).isEqualTo("<true");
		assertThat(reply.fallbackTypes()).containsExactly("closed_early");
	}

	@Test
	void aModelThatWritesNoiseStillEndsWithAText() {
		for (int seed = 0; seed < 20; seed++) {
			Reply reply = this.server.send(chat(Script.NOISE).with("grammar", LARK_SUMS)
				.with("max_tokens", 15 + seed)
				.with("temperature", 1)
				.with("seed", seed));
			assertThat(isSum(reply.content())).as(reply.content()).isTrue();
		}
	}

	@Test
	void aModelThatWouldStopEarlyOrWriteBlanksForEverIsLedToTheEnd() {
		String grammar = "start: \"go\" \";\"\n%ignore \" \"";
		Script stopping = (turn) -> says(turn.output().startsWith("go") ? turn.output() : "go").rank(turn);
		assertThat(this.server.send(chat(stopping).with("grammar", grammar)).content()).isEqualTo("go;");
		Reply blank = this.server.send(chat(says("go" + " ".repeat(900) + ";")).with("grammar", grammar));
		assertThat(blank.content()).matches("go {256,260};");
		assertThat(blank.fallbackTypes()).containsExactly("whitespace_capped");
	}

	@Test
	void theModelMayThinkFirstOrGoOnFromAPrefill() {
		Reply reply = this.server.send(chat(says("<think>\nAdd.\n</think>\n\n" + SUM)).model("hermes")
			.with("grammar", SUMS)
			.with("enable_thinking", true));
		assertThat(List.of(reply.reasoning(), reply.content())).containsExactly("Add.", SUM);
		Request prefilled = chat(says("total = (1+2);")).with("grammar", SUMS).with("continue_final_message", true);
		Reply rest = this.server.send(prefilled.then("assistant", "total = (1+"));
		assertThat(List.of(rest.content(), rest.valid())).containsExactly("2);", true);
		assertThat(this.server.send(prefilled.then("assistant", "total = +")).text()).contains("after 8 characters");
	}

	@Test
	void aGrammarMayNameTokens() {
		String grammar = "root ::= <think> !</think>{1,5} </think> <|python_tag|> \"ok\"";
		Reply reply = this.server
			.send(chat(says("<think>Hello world</think>")).model("hermes").with("grammar", grammar));
		assertThat(List.of(reply.content(), reply.finishReason())).containsExactly("<think>Hello world</think>ok",
				"stop");
		assertThat(check("root ::= <think> !</think>* </think>", "<think>é x</think>", "<think>a")
			.findValuesAsString("accepted")).containsExactly("true", "false");
	}

	@Test
	void aTextThatIsTooCostlyToFollowEndsOnlyItsOwnReply() {
		Reply reply = this.server.send(chat(says("a".repeat(3000)))
			.with("grammar", "root ::= root root root \"b\" | \"a\" root root | \"a\" | \"\"")
			.with("max_tokens", 3000));
		assertThat(reply.fallbackTypes()).contains("engine_fault");
		assertThat(reply.report().toString()).contains("The grammar is too complex");
		assertThat(this.server.send(chat(says(SUM)).with("grammar", SUMS)).content()).isEqualTo(SUM);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '¦', textBlock = """
			lark  ¦ start: ("+" /.+/ /\\n/)+
			regex ¦ (\\+.+\\n)+
			""")
	void aCustomToolsInputIsHeldToItsGrammar(String syntax, String definition) {
		Map<String, String> grammar = Map.of("syntax", syntax, "definition", definition);
		Run run = Run.of(says(
				"<tool_call>\n{\"name\": \"edit\", \"arguments\": {\"input\": \"+say \\\"hi\\\"\"}}\n</tool_call>"));
		Reply chat = this.server.send(chat(run.tag()).model("hermes")
			.with("max_tokens", 200)
			.with("parallel_tool_calls", false)
			.with("tools", List.of(Map.of("type", "custom", "custom",
					Map.of("name", "edit", "format", Map.of("type", "grammar", "grammar", grammar))))));
		assertThat(chat.choice().at("/message/tool_calls/0/custom/input").stringValue()).isEqualTo("+say \"hi\"\n");
		assertThat(run.prompt()).contains("Its input is text that matches this");
		Reply response = this.server.send(response(Script.NOISE).with("input", run.tag())
			.model("hermes")
			.with("max_output_tokens", 200)
			.with("parallel_tool_calls", false)
			.with("tools", List.of(Map.of("type", "custom", "name", "edit", "format",
					Map.of("type", "grammar", "syntax", syntax, "definition", definition)))));
		assertThat(response.json().at("/output/0/input").stringValue()).isEqualTo("+say \"hi\"\n");
	}

	@Test
	void aRefusalNamesTheFieldAndThePlace() {
		assertThat(this.server.send(chat("hi").with("guided_grammar", "root ::= x"))
			.error(400, "grammar_invalid", "guided_grammar")).contains("line 1, column 10, in the rule 'root'");
		this.server.send(chat("hi").with("grammar", 1)).error(400, "invalid_value", "grammar");
		this.server.send(chat("hi").with("grammar", SUMS).schema(CITY)).error(400, "invalid_value", "grammar");
		Request custom = response(Script.NOISE).withJson("tools",
				"""
						[{"type": "custom", "name": "edit", "format": {"type": "grammar", "syntax": "regex", "definition": "a(?=b)"}}]""");
		assertThat(this.server.send(custom).error(400, "grammar_unsupported", "tools[0].format"))
			.startsWith("Tool 'edit': ");
		assertThat(check("start: start").at("/error/code").stringValue()).isEqualTo("grammar_unsatisfiable");
	}

	@Test
	void theCheckExplainsRejectionsAndDrawsSamples() {
		Request request = new Request("/v1/grammars/check", JsonNodeFactory.instance.objectNode())
			.with("grammar", LARK_SUMS + "spare: \"x\"")
			.with("syntax", "lark")
			.with("texts", List.of(SUM, "total = (a;", "total = é", "total = a"))
			.with("samples", 10)
			.with("seed", 1);
		JsonNode check = this.server.send(request).json();
		assertThat(check.get("results").findValuesAsString("offset")).containsExactly("10", "8", "9");
		assertThat(check.at("/results/1/message").stringValue()).isEqualTo(
				"At line 1, column 11, it has \";\" where the grammar expects more of /[a-z0-9]+/, \"+\" or \")\"");
		assertThat(check(SUMS, "total = +").at("/results/0/expected").stringValue()).isEqualTo("[a-z0-9]+ or \"(\"");
		assertThat(check.at("/notes/0/detail").stringValue())
			.isEqualTo("Nothing uses the rule 'spare' at line 4, column 1");
		assertThat(check.get("samples")).hasSize(10)
			.allMatch((sample) -> isSum(sample.stringValue()))
			.isEqualTo(this.server.send(request).json().get("samples"));
		this.server.send(request.with("syntax", "gbnf")).error(400, "grammar_invalid", "grammar");
		this.server.send(request.with("syntax", "ebnf")).error(400, "invalid_value", "syntax");
	}

}
