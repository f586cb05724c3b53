package dev.formwork.span;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.Patterns;
import dev.formwork.automaton.WorkBudget;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** Compares the index with a plain twin, which tries every substring. */
class SpansTest {

	private static final List<String> PIECES = List.of("a", "a", "b", "ab", " ", " ", " ", "-", "1", "\n", "é", "雪",
			"😀", "\u0301", "\ud83d");

	private static final List<String> PATTERNS = List.of("", "", "b$", "^a", "^(ab)+$", "\\d", "^[^ ]*$", "a.*b",
			"^(..)*$", "^(...)*b$", "^[^a]", "a.{2}$", "^$");

	private static final Comparator<String> BY_CODE_POINTS = Comparator.comparing((text) -> text.codePoints().toArray(),
			Arrays::compare);

	@Test
	void sortsSuffixesAsComparingThemDoes() {
		Random random = new Random(1);
		for (int round = 0; round < 2000; round++) {
			int[] text = random.ints(1 + random.nextInt(80), 1, 2 + random.nextInt(4)).toArray();
			text[text.length - 1] = 0;
			assertThat(SuffixArray.of(text)).as(Arrays.toString(text))
				.isEqualTo(IntStream.range(0, text.length)
					.boxed()
					.sorted((a, b) -> Arrays.compare(text, a, text.length, text, b, text.length))
					.mapToInt(Integer::intValue)
					.toArray());
		}
	}

	@Test
	void hasExactlyTheSubstringsThatAreFoundAndMatch() {
		Random random = new Random(2);
		int compared = 0;
		for (int round = 0; round < 3000; round++) {
			List<String> texts = IntStream.range(0, random.nextInt(3)).mapToObj((_) -> text(random)).toList();
			String pattern = PATTERNS.get(random.nextInt(PATTERNS.size()));
			Language language = language(pattern, random.nextBoolean() ? 0 : random.nextInt(8),
					random.nextBoolean() ? Dfa.NEVER : random.nextInt(12));
			SortedSet<String> expected = everySpan(texts, language);
			String place = "%s, /%s/ from %d to %d".formatted(texts, pattern, language.min(), language.max());

			Spans.Prefix root = new SpanIndex(texts).matching(language).root();
			assertThat((root == null) ? List.of() : spansBelow(root, place)).as(place)
				.containsExactlyElementsOf(expected);
			compared += expected.size();
		}
		assertThat(compared).isGreaterThan(5000);
	}

	@Test
	void takesWorkLinearInTheTextEvenIfItRepeats() {
		Language language = language("x$", 1000, 5000);
		long small = stepsToMatch("a ".repeat(20_000) + "x", language);
		assertThat(stepsToMatch("a ".repeat(200_000) + "x", language)).isBetween(9 * small, 11 * small);
	}

	private static long stepsToMatch(String text, Language language) {
		WorkBudget budget = new WorkBudget(Long.MAX_VALUE);
		Spans spans = budget.run(() -> new SpanIndex(List.of(text)).matching(language));
		assertThat(spans.root().shortestRest()).isEqualTo("a ".repeat(500) + "x");
		return budget.spent();
	}

	private static Language language(String pattern, int min, int max) {
		WorkBudget budget = new WorkBudget(Long.MAX_VALUE);
		return Patterns.compile(pattern, budget).and(new Language(Dfa.ANYTHING, min, max), budget);
	}

	private static String text(Random random) {
		int kinds = random.nextBoolean() ? 6 : PIECES.size();
		return random.ints(random.nextInt(20), 0, kinds).mapToObj(PIECES::get).collect(Collectors.joining());
	}

	private static SortedSet<String> everySpan(List<String> texts, Language language) {
		SpanFinder finder = new SpanFinder(texts);
		SortedSet<String> spans = new TreeSet<>(BY_CODE_POINTS);
		for (String text : texts) {
			int[] codePoints = text.codePoints().toArray();
			for (int start = 0; start < codePoints.length; start++) {
				for (int end = start + 1; end <= codePoints.length && codePoints[end - 1] != 0xD83D; end++) {
					String value = new String(codePoints, start, end - start);
					if (language.contains(value) && finder.find(value).isPresent()) {
						spans.add(value);
					}
				}
			}
		}
		return spans;
	}

	/** In order. It also checks that no prefix is a dead end, and each one's ending. */
	private static List<String> spansBelow(Spans.Prefix prefix, String place) {
		SortedSet<String> spans = new TreeSet<>(BY_CODE_POINTS);
		if (prefix.isSpan()) {
			spans.add(prefix.text());
		}
		for (int c = prefix.nextCharacter(0); c != Spans.NO_CHARACTER; c = prefix.nextCharacter(c + 1)) {
			spans.addAll(spansBelow(prefix.next(c), place));
		}
		assertThat(spans.stream().min(Comparator.comparingLong((span) -> span.codePoints().count()))).as(place)
			.contains(prefix.text() + prefix.shortestRest());
		return List.copyOf(spans);
	}

}
