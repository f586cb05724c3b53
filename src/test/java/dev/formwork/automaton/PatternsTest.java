package dev.formwork.automaton;

import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class PatternsTest {

	private static Language compile(String pattern) {
		return Patterns.compile(pattern, new WorkBudget(Long.MAX_VALUE));
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
			[0-9]{2}                            ; gate 42 north ; 4 2
			^\\d$                               ; 7             ; ٧
			^\\w$                               ; _             ; é
			^\\s$                               ; `\u00a0`      ; `\u0085`
			^.$                                 ; 😀            ; `\u2028`
			^[^]$                               ; 😀            ; ab
			^\\p{Lu}\\p{Letter}+$               ; Ωμέγα         ; ωμέγα
			^\\p{Script=Han}\\P{L}$             ; 雪1           ; 雪a
			^\\u{1F600}\\ud83d\\ude00$          ; 😀😀          ; 😀
			^(?!^[-+.]*$)[+-]?0*\\d*\\.?\\d*$   ; -0.5          ; -.
			^(?=.*\\d)(?=.*[a-z]).{4,}$         ; ab1d          ; abcd
			^((?!ab).)*$                        ; bbaa          ; bab
			(?<=\\$)\\d                         ; $1            ; 1$
			\\bcat\\b                           ; a cat.        ; concat
			^a{,2}\\-]$                         ; a{,2}-]       ; aa-]
			^[\\w-.]$                           ; -             ; `,`
			^(?<year>\\d{2})(?P<n>x)\\Z         ; 12x           ; 12xZ
			""")
	void readsEcmaScript(String pattern, String matching, String other) {
		assertThat(compile(pattern).contains(matching)).isTrue();
		assertThat(compile(pattern).contains(other)).isFalse();
		assertThat(new BacktrackingPattern(pattern).foundIn(matching)).isTrue();
		assertThat(new BacktrackingPattern(pattern).foundIn(other)).isFalse();
	}

	@Test
	void theEndAnchorDoesNotMatchBeforeALastNewline() {
		assertThat(compile("^a$").contains("a\n")).isFalse();
		assertThat(new BacktrackingPattern("^a$").foundIn("a\n")).isFalse();
	}

	@ParameterizedTest
	@ValueSource(strings = { "(", "a)", "[a", "*a", "a**", "a{2,1}", "[z-a]", "\\", "(?i)a", "\\k<x>", "\\p" })
	void refusesMalformedPatterns(String pattern) {
		assertThatExceptionOfType(PatternSyntaxException.class).isThrownBy(() -> Patterns.checkSyntax(pattern));
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', value = { "(a)\\1; back-reference", "a.{40}$; too large", "(a{1000}){1000}; too large",
			"((){99999}){99999}; too large", "(?>(a|)*); may be empty" })
	void saysWhyAPatternIsBeyondReach(String pattern, String reason) {
		assertThatExceptionOfType(BeyondReachException.class).isThrownBy(() -> compile(pattern))
			.withMessageContaining(reason);
	}

	@Test
	void equalLanguagesShareOneAutomaton() {
		assertThat(compile("^(a|b)(a|b)*c$").dfa()).isSameAs(compile("^[ab]+?c$").dfa());
	}

	@Test
	void aCountOverOneClassNeedsNoStates() {
		assertThat(compile("^[a-f]{3,1000000}$"))
			.extracting((language) -> language.dfa().states(), Language::min, Language::max)
			.containsExactly(1, 3, 1_000_000);
	}

	@Test
	void lengthsRepeatWithTheirPeriod() {
		Dfa pairs = compile("^(ab)+$").dfa();
		assertThat(pairs.shortest(pairs.start(), 1_000_001)).isEqualTo(1_000_002);
		assertThat(new Language(pairs, 3, 3).isEmpty()).isTrue();
	}

	@Test
	void backtrackingKnowsReferencesAndHandsExplosionsToTheAutomaton() {
		assertThat(new BacktrackingPattern("^(.+)\\1$").foundIn("abab")).isTrue();
		assertThat(new BacktrackingPattern("^(.+)\\1$").foundIn("abba")).isFalse();
		assertThat(new BacktrackingPattern("^(a)?\\1b$").foundIn("b")).isTrue();
		assertThat(new BacktrackingPattern("^(a*a*a*a*a*a*a*a*a*)*b").foundIn("a".repeat(5000))).isFalse();
	}

	/** Each verdict is that of a JavaScript engine. */
	@ParameterizedTest
	@CsvSource(delimiter = ';', textBlock = """
			^(?:(a)|b)*\\1$       ; ab    ; true
			^(?:(a)|b)*\\1$       ; aba   ; false
			^\\1(a)$              ; a     ; true
			(?<=\\1(a))b          ; aab   ; true
			(?<=\\1(a))b          ; cab   ; false
			(?<=^a+)b             ; aaab  ; true
			^(?=(a+?))\\1b        ; aab   ; false
			^(?=(a+))\\1b         ; aab   ; true
			^(a*)*\\1b$           ; aab   ; true
			^(?!(a)b)\\1ac$       ; ac    ; true
			""")
	void backtrackingCapturesAsEcmaScriptDoes(String pattern, String text, boolean found) {
		assertThat(new BacktrackingPattern(pattern).foundIn(text)).isEqualTo(found);
	}

	@Test
	void randomPatternsAgreeWithTheJdk() {
		Random random = new Random(1);
		for (int i = 0; i < 1500; i++) {
			String pattern = pattern(random, 3);
			Language language = compile(pattern);
			Pattern reference = Pattern.compile(pattern);
			for (int j = 0; j < 30; j++) {
				String text = Stream.generate(() -> pick(random, List.of("a", "b", "1", "-")))
					.limit(random.nextInt(6))
					.collect(Collectors.joining());
				assertThat(language.contains(text)).as("/%s/ on '%s'", pattern, text)
					.isEqualTo(reference.matcher(text).find())
					.isEqualTo(new BacktrackingPattern(pattern).foundIn(text));
			}
		}
	}

	private static String pattern(Random random, int depth) {
		if (depth == 0) {
			return pick(random,
					List.of("a", "b", "[^a]", ".", "\\d", "\\W", "^", "$", "\\b", "\\B", "(?<=a)", "(?<!b1)"));
		}
		String inner = pattern(random, depth - 1);
		return switch (random.nextInt(6)) {
			case 0 -> "(" + inner + "|" + pattern(random, depth - 1) + ")";
			// The two dialects differ on repeats that match nothing.
			case 1 -> "(" + inner + "[ab1])" + pick(random, List.of("*", "+", "?", "{2}", "{1,3}"));
			case 2 -> pick(random, List.of("(?=", "(?!")) + inner + ")";
			default -> inner + pattern(random, depth - 1);
		};
	}

	private static String pick(Random random, List<String> choices) {
		return choices.get(random.nextInt(choices.size()));
	}

}
