package dev.formwork.cfg;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.junit.Lifecycle;
import dev.formwork.SlowInputs;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.grammar.TestVocabularies;
import dev.formwork.schema.SchemaLimits;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An input is a grammar, which each reader must refuse or compile. One that compiles must
 * have true masks and no dead end.
 */
@ExtendWith(SlowInputs.class)
class GrammarFuzzer {

	/** Small, for more executions, and so that work that is not charged stands out. */
	private static final SchemaLimits LIMITS = new SchemaLimits(1 << 16, 32, 300_000);

	static Stream<byte[]> seeds() {
		return Stream.of("root ::= e\ne ::= e [+-] t | t # sum\nt ::= [0-9]{1,3} | \"(\" e \")\"",
				"root ::= <control> !<[3-9,100]>* [^\\x00-\\u00ff]? .", "root ::= (\n\"é\" |\n x+)\nx ::= \"\\n\" x |",
				"?start: (A | b)+ -> c\nb.2: \"x\"i [start] \"a\"..\"f\"~1..2\nA: /\\d+|[^a]/is\n%ignore \" \"",
				"%import common (INT, WS)\n%import common.CNAME -> N\n%ignore WS\nstart: N N \"=\" INT{2,} // end",
				"%llguidance {}\nstart: \"<\" %json {\"type\": \"array\"} \">\"")
			.map((input) -> input.getBytes(StandardCharsets.UTF_8));
	}

	@MethodSource("seeds")
	@DictionaryEntries({ "root", "start", " ::= ", ": ", "\"\"", "{2,}", "{0}", "~3", "<[1]>", "!<", "[^", "[]",
			"\\U0010FFFF", "\\ud800", "%ignore ", "%import common", "%json {}", "/a*/", "//", "->", ".." })
	@FuzzTest(maxDuration = "5m", lifecycle = Lifecycle.PER_EXECUTION)
	void eachReaderCompilesOrRefuses(byte[] input) {
		for (GrammarSource.Syntax syntax : List.of(GrammarSource.Syntax.GBNF, GrammarSource.Syntax.LARK)) {
			try {
				ContextFreeGrammar grammar = Walks.compile(
						new GrammarSource(syntax, new String(input, StandardCharsets.UTF_8)), TestVocabularies.SMALL,
						LIMITS);
				SplittableRandom random = new SplittableRandom(Arrays.hashCode(input));
				Walks.walk(grammar, 4, random, (text) -> requireAccepted(grammar, text));
				if (grammar.newMatcher().endingLength() < 1000) {
					requireAccepted(grammar, new String(grammar.sample(random).bytes(), StandardCharsets.UTF_8));
				}
			}
			catch (GrammarException refusal) {
				assertThat(refusal).hasMessageStartingWith("The grammar ");
			}
		}
	}

	private static void requireAccepted(ContextFreeGrammar grammar, String text) {
		assertThat(grammar.namesTokens() || grammar.accepts(text)).as("%s\naccepts '%s'", grammar.source().text(), text)
			.isTrue();
	}

}
