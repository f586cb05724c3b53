package dev.formwork.automaton;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.junit.Lifecycle;
import dev.formwork.SlowInputs;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An input is a pattern on its first line and texts on the others. The automaton and the
 * backtracker must agree on each text, and on one that the automaton writes.
 */
@ExtendWith(SlowInputs.class)
class PatternFuzzer {

	/** Small, for more executions, and so that work that is not charged stands out. */
	private static final long STEPS = 100_000;

	private static final int LONGEST_EXAMPLE = 200;

	static Stream<byte[]> seeds() {
		return Stream
			.of("[0-9]{2}\ngate 42\n4 2", "^\\p{Lu}\\p{Letter}+$\nΩμέγα\nω", "^\\p{Script=Han}\\P{L}$\n雪1",
					"^\\u{1F600}\\ud83d\\ude00\\x41\\cA$\n😀😀A", "^(?!^[-+.]*$)[+-]?0*\\d*\\.?\\d*$\n-0.5\n-.",
					"^(?=.*\\d)(?=.*[a-z]).{4,}$\nab1d\nabcd", "^((?!ab).)*$\nbbaa\nbab", "(?<=\\$|a+)\\d\n$1\n1$",
					"(?<!(?<=a)b)c\nabc\nbc", "\\bcat\\B\na cats\nconcat", "^[^\\w-.\\]]{2,5}?$\n,,",
					"^(?<y>\\d{2})(?P<n>x|)\\k<y>\\Z\n12x12", "^(?:(a)|b)*\\1$\nabb", "^(a*)*(b|c?){2,3}$\naaab",
					"^[a-f]{3,100}$\nabc")
			.map((input) -> input.getBytes(StandardCharsets.UTF_8));
	}

	@MethodSource("seeds")
	@DictionaryEntries({ "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?<n>", "(?i:", "(?i)", "(?>", "++", "[:alpha:]", "\\Q",
			")", "()", "|", "[^", "[]", "[a-z]", "*?", "+", "{0}", "{2}", "{1,3}", "{2,}", "{99999}", "\\1", "\\2",
			"\\k<n>", "\\b", "\\B", "\\d", "\\W", "\\S", "\\p{L}", "\\P{sc=Greek}", "\\u{10FFFF}", "\\ud800", "\\udfff",
			"\\x00", "^", "$", ".*", "aaaa" })
	@FuzzTest(maxDuration = "10m", lifecycle = Lifecycle.PER_EXECUTION)
	void bothMatchersAgreeOrRefuse(byte[] input) {
		List<String> lines = List.of(new String(input, StandardCharsets.UTF_8).split("\n", 6));
		String source;
		try {
			source = PcrePattern.rewrite(lines.getFirst()).source();
			Patterns.isReadable(source, true);
		}
		catch (PatternSyntaxException refusal) {
			return;
		}
		Optional<Language> language = withinReach(() -> Patterns.compile(source, WorkBudget.current()));
		BacktrackingPattern pattern = new BacktrackingPattern(source);
		Stream.concat(lines.stream().skip(1), language.flatMap(PatternFuzzer::example).stream()).forEach((text) -> {
			Optional<Boolean> found = withinReach(() -> pattern.foundIn(text));
			if (language.isPresent() && found.isPresent()) {
				assertThat(language.get().contains(text)).as("/%s/ on '%s'", source, text).isEqualTo(found.get());
			}
		});
	}

	/** A shortest string of the automaton, whatever lengths the language asks for. */
	private static Optional<String> example(Language language) {
		Dfa dfa = language.dfa();
		if (dfa.isEmpty() || dfa.shortest(0, 0) > LONGEST_EXAMPLE) {
			return Optional.empty();
		}
		StringBuilder text = new StringBuilder();
		for (int state = 0, symbol = 0; !dfa.accepts(state); symbol++) {
			int next = dfa.nextBySymbol(state, symbol);
			if (next != Dfa.DEAD && dfa.shortest(next, 0) < dfa.shortest(state, 0)) {
				text.appendCodePoint(dfa.alphabet().firstMember(symbol));
				state = next;
				symbol = -1;
			}
		}
		return Optional.of(text.toString());
	}

	private static <T> Optional<T> withinReach(Supplier<T> work) {
		try {
			return Optional.of(new WorkBudget(STEPS).run(work));
		}
		catch (BeyondReachException | WorkBudget.ExhaustedException refusal) {
			return Optional.empty();
		}
	}

}
