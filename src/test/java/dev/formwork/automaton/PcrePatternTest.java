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

class PcrePatternTest {

	private static Language compile(String pattern) {
		return Patterns.compile(pattern, new WorkBudget(Long.MAX_VALUE));
	}

	/** A pilcrow stands for a newline. */
	@ParameterizedTest
	@CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
			(?i)^(on|off)$            ; ON     ; dim
			(?i)^a$|^b$               ; B      ; c
			^(?i)a$|^b$               ; B      ; c
			^(?:(?i)a|b)c$            ; Bc     ; BC
			(?is)^a.b$                ; A¶B    ; ab
			(?s)(?i)^a.b$             ; A¶B    ; ab
			(?m)^b$                   ; a¶b    ; ab
			^[[:alpha:]]+$            ; mira   ; h]
			^[[:^digit:]]$            ; 😀     ; 1
			^[^[:space:][:punct:]]+$  ; a1     ; a!
			^[[:word:]-z]$            ; -      ; ``
			^[+-[:digit:]]$           ; -      ; .
			^[[:xdigit:]_]{2}$        ; F_     ; G_
			^[][:upper:]]+$           ; ]A     ; a
			(?i)^[[:upper:]]$         ; a      ; 1
			(?i)^[[:^alpha:]]$        ; 1      ; k
			(?i)^[[:^lower:]]$        ; 1      ; A
			[[:<:]]cat[[:>:]]         ; a cat. ; concat
			^\\Q1+1 (a)\\E$           ; 1+1 (a); 11 a
			^\\Qab\\E+$               ; abb    ; abab
			^\\Q[[:alpha:]]\\         ; [[:alpha:]]\\ ; a
			^[\\Qa-z]\\E]$            ; -      ; b
			(?i)^\\x{41}\\h\\e$       ; `a\t\033` ; aha
			^(?>a|ab)c$               ; ac     ; abc
			^(?>ab|a)b?c$             ; abc    ; abbbc
			^(?>a+?)b$                ; ab     ; aab
			^a*+[ab]$                 ; aab    ; aaa
			^a?+a$                    ; aa     ; a
			^a{1,2}+a$                ; aaa    ; aa
			^(?>(?>a+)b|a)a?$         ; aa     ; aaa
			^(?:a++b)++$              ; aabab  ; aba
			""")
	void bothMatchersReadItAsPcreDoes(String written, String matching, String other) {
		PcrePattern.Rewritten rewritten = PcrePattern.rewrite(written);
		assertThat(rewritten.constructs()).isNotEmpty();
		for (String text : new String[] { matching, other }) {
			String subject = text.replace('¶', '\n');
			assertThat(compile(rewritten.source()).contains(subject)).as("%s on %s", rewritten.source(), text)
				.isEqualTo(text.equals(matching))
				.isEqualTo(new BacktrackingPattern(rewritten.source()).foundIn(subject));
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "^[:alpha:]$", "\\[[:alpha:]]", "\\\\Q", "[(?i)]", "\\(?>", "[*+]", "\\++", "a+?", "a}+",
			"\\p{L}+", "\\u{41}+", "[^]", "[]", "\\h\\E", "(?i:a)", "[[:]", "" })
	void anEcmaScriptPatternIsLeftAlone(String pattern) {
		assertThat(PcrePattern.rewrite(pattern)).isEqualTo(new PcrePattern.Rewritten(pattern, List.of()));
	}

	@ParameterizedTest
	@CsvSource({ "[[:letter:]], no POSIX class [:letter:]", "(?i)a\\Kb, \\K" })
	void whatCannotBeRewrittenIsRefused(String pattern, String cause) {
		assertThatExceptionOfType(PatternSyntaxException.class).isThrownBy(() -> PcrePattern.rewrite(pattern))
			.withMessageContaining(cause);
	}

	@Test
	void quotedDigitsDoNotJoinABackReference() {
		assertThat(new BacktrackingPattern(PcrePattern.rewrite("^(a)\\1\\Q2\\E$").source()).foundIn("aa2")).isTrue();
	}

	@Test
	void anEmptyTurnEndsAnAtomicLoopAsInPcre() {
		assertThat(new BacktrackingPattern("^(?:|a)*+a$").foundIn("a")).isTrue();
		assertThat(new BacktrackingPattern("^(?:|a)*+$").foundIn("a")).isFalse();
		assertThat(new BacktrackingPattern("^(?:a|)*+$").foundIn("aa")).isTrue();
	}

	@Test
	void randomAtomicGroupsAndFlagsAgreeWithTheJdk() {
		Random random = new Random(1);
		for (int i = 0; i < 1500; i++) {
			String written = pick(random, "", "(?i)") + "^" + pattern(random, 3) + pick(random, "", "$");
			String pattern = PcrePattern.rewrite(written).source();
			Language language = compile(pattern);
			Pattern reference = Pattern.compile(written);
			for (int j = 0; j < 30; j++) {
				String text = Stream.generate(() -> pick(random, "a", "a", "b", "A"))
					.limit(random.nextInt(7))
					.collect(Collectors.joining());
				assertThat(language.contains(text)).as("/%s/ on '%s'", written, text)
					.isEqualTo(reference.matcher(text).find())
					.isEqualTo(new BacktrackingPattern(pattern).foundIn(text));
			}
		}
	}

	private static String pattern(Random random, int depth) {
		if (depth == 0) {
			return pick(random, "a", "b", "[^b]", ".", "a*", "a?", "a*+", "b??", "");
		}
		String inner = pattern(random, depth - 1);
		return switch (random.nextInt(7)) {
			case 0, 1 -> pick(random, "(", "(?>") + inner + "|" + pattern(random, depth - 1) + ")";
			case 2 -> "(" + inner + "[ab])" + pick(random, "*", "+", "?", "{1,2}") + pick(random, "", "?", "+");
			case 3 -> pick(random, "(?>", "(?>", "(?=", "(?!", "(?i:", "(?-i:") + inner + ")";
			default -> inner + pattern(random, depth - 1);
		};
	}

	private static String pick(Random random, String... choices) {
		return choices[random.nextInt(choices.length)];
	}

}
