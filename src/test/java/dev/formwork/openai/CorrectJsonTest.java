package dev.formwork.openai;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Run;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.StringNode;

import static dev.formwork.openai.ValueTrials.document;
import static dev.formwork.openai.ValueTrials.member;
import static dev.formwork.openai.ValueTrials.replies;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** The reading that mends a model's slips leaves a correct document as it is. */
class CorrectJsonTest {

	private static final List<String> PIECES = List.of("\"", "\"", "\\", "\\", "\n", "\t", " ", ", ", "=", "(", ":",
			"[", "}", "'", "n", "t", "u", "27", "word", "the", "é", "C:\\users\\", "\\n", "\\u00e9", "say \"go\"");

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			Join ["a", "b"] with a comma.          | ", "
			Split at the space in "a b".           | " "
			Which operator is in a="b"?            | "="
			How does print("hi") begin?            | "print("
			{"quote": "\\""}                       | "\\""
			{"a": "an \\"open quote"}              | "an \\"open quote"
			Split "yes", "no" at the second quote. | "\\"yes"
			{"path": "C:\\users\\bob"}             | "C:\\\\users\\\\bob"
			[1, "one\\ntwo"]                       | "one\\ntwo"
			{'note': 'one\\n\\ntwo\\tthree'}       | "one\\n\\ntwo\\tthree"
			path = "C:\\\\Users\\\\demo";          | "C:\\\\Users\\\\demo"
			["{\\"a\\": \\"one\\\\ntwo\\"}"]       | "one\\ntwo"
			name: "caf\\u00e9"                     | "caf\\u00e9"
			What does split("\\n") split at?       | "\\n"
			echo -e a\\nthe end                    | "Roses are red\\nthe sky is blue"
			Copy abc\\\\\\def.                     | "abc\\\\\\\\\\\\def"
			""")
	void aCorrectStringIsNotMended(String prompt, String string) {
		// The space makes the closing quote a token of its own.
		String written = "{\"v\":[" + string + " ,\"no\"]}";
		for (Reply reply : replies(prompt, written, member("{\"type\": \"array\"}"))) {
			assertThat(reply.fallbacks()).as(reply.text()).isEmpty();
			assertThat(json(document(reply))).isEqualTo(json(written));
		}
	}

	@Test
	void anEscapedBackslashIsNoEscapeHoweverFarBack() {
		for (int length = 80; length < 100; length++) {
			String written = "[\"C:\\\\users" + "x".repeat(length) + "\\n\"]";
			Reply reply = TestServer.scripted().send(chat(says(written)).schema("{}").with("max_tokens", 300));
			assertThat(reply.fallbacks()).as(reply.text()).isEmpty();
			assertThat(reply.content()).isEqualTo(written);
		}
	}

	@Test
	void randomDocumentsArriveUnchangedHoweverThePromptHasTheirValues() {
		List<String> changed = new ArrayList<>();
		for (int seed = 0; seed < Integer.getInteger("seeds", 600); seed++) {
			SplittableRandom random = new SplittableRandom(seed);
			List<String> values = random.ints(3, 1, 9).mapToObj((pieces) -> text(pieces, random)).toList();
			Object[] encoded = values.stream().map((value) -> StringNode.valueOf(value).toString()).toArray();
			String written = List
				.of("{\"a\":%s,\"b\":[1,250,%s,%s]}", "{\n \"a\": %s ,\n \"b\": [\n%s , %s\n]\n}", "[%s, 0, %s, %s ]",
						"%s")
				.get(random.nextInt(4))
				.formatted(encoded);
			String source = switch (seed % 5) {
				case 0 -> String.join("\n", values);
				case 1 -> "First %s. Then \"%s\" and (%s).".formatted(values.toArray());
				case 2 -> "String a = %s;\nprint(%s, %s);".formatted(encoded);
				case 3 -> "{\"x\" : %s, \"y\": [null, %s, %s]}".formatted(encoded);
				default -> written;
			};
			Reply reply = TestServer.scripted()
				.send(chat("").schema("{}")
					.with("messages",
							List.of(Map.of("role", "user", "content", Run.of(says(written)).tag()),
									Map.of("role", "assistant", "content", source),
									Map.of("role", "user", "content", "Again.")))
					.with("max_tokens", 600)
					.streamed(seed % 2 == 0));
			if (!reply.content().equals(written) || !reply.fallbacks().isEmpty()) {
				changed.add("Seed %d: %s became %s %s".formatted(seed, written, reply.content(), reply.fallbacks()));
			}
		}
		assertThat(changed).isEmpty();
	}

	private static String text(int pieces, SplittableRandom random) {
		return random.ints(pieces, 0, PIECES.size()).mapToObj(PIECES::get).collect(Collectors.joining());
	}

}
