package dev.formwork.cfg;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.grammar.TestVocabularies;
import dev.formwork.schema.SchemaLimits;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** {@code -Dfuzz.grammars} and {@code -Dfuzz.seed} choose other grammars, or more. */
class RandomGrammarTest {

	/** The plain recognizer is slow. */
	private static final int LONGEST_TEXT = 20;

	private static final String MUTATIONS = "ab01,:\" é.x";

	private int accepted;

	private int rejected;

	@Test
	void masksEqualAReplayWalksCanEndAndAPlainRecognizerAgrees() {
		int count = Integer.getInteger("fuzz.grammars", 300);
		int followed = 0;
		int tooAmbiguous = 0;
		for (long first = Long.getLong("fuzz.seed", 1), seed = first; seed < first + count; seed++) {
			SplittableRandom random = new SplittableRandom(seed);
			RandomGrammar drawn = new RandomGrammar(random);
			try {
				ContextFreeGrammar grammar = Walks.compile(drawn.source(),
						(seed % 2 == 0) ? TestVocabularies.BYTE_LEVEL : TestVocabularies.BYTE_FALLBACK,
						SchemaLimits.DEFAULTS);
				Set<String> texts = new LinkedHashSet<>();
				for (int walk = 0; walk < 2; walk++) {
					Walks.walk(grammar, 5, random, texts::add);
					texts.add(new String(grammar.sample(random).bytes(), StandardCharsets.UTF_8));
				}
				texts.forEach((text) -> compare(drawn, grammar, text, random));
				followed++;
			}
			catch (GrammarException ex) {
				assertThat(ex.getMessage()).as(drawn.source().text())
					.containsAnyOf("derives nothing", "more work than one token");
				tooAmbiguous += (ex.kind() == GrammarException.Kind.TOO_COMPLEX) ? 1 : 0;
			}
		}
		assertThat(followed).isGreaterThan(count / 2);
		assertThat(tooAmbiguous).isLessThan(count / 30);
		assertThat(List.of(this.accepted, this.rejected)).allMatch((texts) -> texts > count);
	}

	private void compare(RandomGrammar drawn, ContextFreeGrammar grammar, String derived, RandomGenerator random) {
		assertThat(grammar.accepts(derived)).as("%s\naccepts '%s'", drawn.source().text(), derived).isTrue();
		String text = derived;
		for (int mutations = 0; mutations < 3 && text.length() <= LONGEST_TEXT; mutations++) {
			boolean derives = drawn.derives(text);
			assertThat(grammar.accepts(text)).as("%s\non '%s'", drawn.source().text(), text).isEqualTo(derives);
			this.accepted += derives ? 1 : 0;
			this.rejected += derives ? 0 : 1;
			List<String> characters = new ArrayList<>(text.codePoints().mapToObj(Character::toString).toList());
			if (random.nextBoolean() && !characters.isEmpty()) {
				characters.remove(random.nextInt(characters.size()));
			}
			else {
				characters.add(random.nextInt(characters.size() + 1),
						Character.toString(MUTATIONS.charAt(random.nextInt(MUTATIONS.length()))));
			}
			text = String.join("", characters);
		}
	}

}
