package dev.formwork.constraint.reply;

import java.util.List;
import java.util.Set;

import dev.formwork.constraint.Channel;
import dev.formwork.constraint.OnBudget;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.constraint.symbols.PromptText;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaLimits;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.ScriptedModels.TOKENIZER;
import static dev.formwork.testing.ScriptedTokenizer.utf8;
import static org.assertj.core.api.Assertions.assertThat;

/** Each verdict, at the budget where it begins to apply. */
class WindDownTest {

	private static final TokenIndex INDEX = new TokenIndex(TOKENIZER.vocabulary());

	private static final Lexicon LEXICON = new Lexicon(TOKENIZER, INDEX.trie(), List.of(), "");

	private static final String STORY = """
			{"type": "object", "required": ["story"], "properties": {"story": {"type": "string"}}}""";

	private static final String STORY_AND_N = """
			{"type": "object", "required": ["story", "n"],
			 "properties": {"story": {"type": "string"}, "n": {"type": "integer"}}}""";

	private static final String LONG_STORY = "{\"story\":\"" + "word ".repeat(10);

	private static Document at(String schema, String written, Channel channel) {
		Grammar grammar = Grammar.compile(SchemaDocument.parse(schema, SchemaLimits.DEFAULTS), GrammarOptions.DEFAULTS,
				INDEX);
		Document start = new Document(LEXICON, channel, grammar.newMatcher(),
				JsonNotation.start(new PromptText(new int[0], LEXICON), OptionalMember.before(Set.of())),
				(_) -> Phase.Finished.INSTANCE);
		return (Document) start.read(utf8(written), Output.NOWHERE);
	}

	private static WindDown.Verdict judge(WindDown windDown, Document before, String token, int budget) {
		return windDown.judge(before, utf8(token), before.copy().read(utf8(token), Output.NOWHERE), budget);
	}

	private static WindDown.Verdict judge(OnBudget policy, String schema, String written, String token, int budget) {
		return judge(new WindDown(policy), at(schema, written, Channel.ANSWER), token, budget);
	}

	private static WindDown.Replace replacedBy(String token, String filledAt) {
		return new WindDown.Replace(TOKENIZER.id(token), filledAt);
	}

	@Test
	void aTokenStandsForAsLongAsTheEndingFitsAfterIt() {
		assertThat(judge(OnBudget.CLOSE, STORY, LONG_STORY, " more", 2)).isEqualTo(WindDown.Keep.INSTANCE);
		assertThat(judge(OnBudget.CLOSE, STORY, LONG_STORY, " more", 1)).isEqualTo(replacedBy("\"}", null));
		assertThat(judge(OnBudget.CUT, STORY, LONG_STORY, " more", 1)).isEqualTo(WindDown.Keep.INSTANCE);
	}

	@Test
	void aStringEndsInTimeForALaterValuesReserve() {
		// The ending ","n":0} has five tokens, and a number has a reserve of six.
		assertThat(judge(OnBudget.CLOSE, STORY_AND_N, LONG_STORY, " more", 12)).isEqualTo(WindDown.Keep.INSTANCE);
		assertThat(judge(OnBudget.CLOSE, STORY_AND_N, LONG_STORY, " more", 11)).isEqualTo(replacedBy("\",\"", null));
	}

	@Test
	void aStringsFirstWordsAndAWayToTheEndMayUseTheReserve() {
		assertThat(judge(OnBudget.CLOSE, STORY_AND_N, "{\"story\":\"A", "da", 11)).isEqualTo(WindDown.Keep.INSTANCE);
		assertThat(judge(OnBudget.CLOSE, STORY_AND_N, LONG_STORY, "\",", 8)).isEqualTo(WindDown.Keep.INSTANCE);
	}

	@Test
	void whitespaceThatWouldCrowdOutAValueIsSampledAgain() {
		String beforeN = "{\"story\":\"\",\"n\":";
		assertThat(judge(OnBudget.CLOSE, STORY_AND_N, beforeN, " ", 5)).isEqualTo(WindDown.Keep.INSTANCE);
		assertThat(judge(OnBudget.CLOSE, STORY_AND_N, beforeN, " ", 4)).isEqualTo(new WindDown.Resample());
	}

	@Test
	void aRequiredNumberIsCutShortOnlyByFillingAndNeverInArguments() {
		String inN = "{\"story\":\"\",\"n\":18";
		assertThat(judge(OnBudget.CLOSE, STORY_AND_N, inN, "1", 1)).isEqualTo(WindDown.Keep.INSTANCE);
		assertThat(judge(OnBudget.FILL, STORY_AND_N, inN, "1", 1)).isEqualTo(replacedBy("}", "/n"));
		assertThat(judge(new WindDown(OnBudget.FILL), at(STORY_AND_N, inN, Channel.ARGUMENTS), "1", 1))
			.isEqualTo(WindDown.Keep.INSTANCE);
	}

	@Test
	void anOptionalNumberIsHeldBackAndThenLeftOut() {
		WindDown windDown = new WindDown(OnBudget.CLOSE);
		Document checkpoint = at("{\"type\": \"array\"}", "[91", Channel.ANSWER);
		Document document = checkpoint;
		int left = 10;
		for (String token : List.of(",", "1", "6", "5", "0", "6", "5", "7", "6")) {
			assertThat(judge(windDown, document, token, left--)).isEqualTo(WindDown.Keep.INSTANCE);
			Document after = (Document) document.copy().read(utf8(token), Output.NOWHERE);
			assertThat(
					windDown.pass(document, utf8(token), after, List.of(new Piece(Channel.ANSWER, utf8(token))), left))
				.isEmpty();
			document = after;
		}
		assertThat(judge(windDown, document, "0", left))
			.isEqualTo(new WindDown.LeaveOut(checkpoint, TOKENIZER.id("]")));
		assertThat(windDown.releaseWith(List.of())).isEmpty();
	}

	@Test
	void anEndingThatFitsOnlyInOneGoIsWrittenAtOnceWhenFilling() {
		// As a plan it is "", then }. At once, with the placeholder in it, it is ":" and
		// "}.
		assertThat(judge(OnBudget.FILL, STORY, "{\"story", "\"", 2)).isEqualTo(new WindDown.CloseNow());
		assertThat(judge(OnBudget.CLOSE, STORY, "{\"story", "\"", 2)).isEqualTo(WindDown.Keep.INSTANCE);
	}

	@Test
	void anEndingThatIsFarTooLongIsNotPlannedAgainAtOnce() {
		WindDown windDown = new WindDown(OnBudget.CLOSE);
		Document document = at("{\"type\": \"string\", \"minLength\": 5000}", "\"a", Channel.ANSWER);
		assertThat(judge(windDown, document, "b", 10)).isEqualTo(WindDown.Keep.INSTANCE);
		assertThat(windDown.isHopeless()).isTrue();
		windDown.reset();
		assertThat(windDown.isHopeless()).isFalse();
	}

}
