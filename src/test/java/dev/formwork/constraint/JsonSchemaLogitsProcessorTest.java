package dev.formwork.constraint;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.DecodingListener.Outcome;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.GrammarOptions.AdditionalProperties;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.grammar.GrammarOptions.Whitespace;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.util.unit.DataSize;

import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.ScriptedModels.TOKENIZER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/** Drives a processor step by step, with no scheduler and no model. */
class JsonSchemaLogitsProcessorTest {

	private static final int SIZE = TOKENIZER.vocabulary().size();

	private static final ModelDialect DIALECT = new ModelDialect(TOKENIZER, "");

	private static final String PERSON = """
			{"type": "object", "required": ["name", "age"],
			 "properties": {"name": {"type": "string"}, "age": {"type": "integer", "maximum": 120}}}""";

	@AutoClose
	private static final GrammarCache GRAMMARS = new GrammarCache(
			new SchemaProperties(null, null, null, DataSize.ofMegabytes(8)));

	private final Recorder heard = new Recorder();

	private final AllowedTokens allowed = new AllowedTokens(SIZE);

	private JsonSchemaLogitsProcessor processor;

	private void start(String schema, OnBudget onBudget, int maxTokens) {
		GrammarOptions compact = new GrammarOptions(Whitespace.COMPACT, 0, PropertyOrder.FLEXIBLE,
				AdditionalProperties.CLOSED);
		OutputSpec.Answer answer = new OutputSpec.Answer(OutputSpec.Answer.Kind.JSON_SCHEMA,
				new OutputSpec.Schema(json(schema), false, "schema"), null);
		OutputSpec spec = new OutputSpec(answer, List.of(), new OutputSpec.ToolUse(false, false),
				new OutputSpec.Thinking(null, 0), new Constraints(compact, onBudget, true));
		ConstrainedDecodingService service = new ConstrainedDecodingService(GRAMMARS);
		this.processor = service.newProcessor(service.plan(spec, DIALECT), new int[0], maxTokens, this.heard);
	}

	private void offer(String text) {
		for (int token : TOKENIZER.encode(text)) {
			assertThat(this.processor.offer(token)).isTrue();
		}
	}

	private static float[] wanting(String token) {
		float[] logits = new float[SIZE];
		logits[TOKENIZER.id(token)] = 30;
		return logits;
	}

	private List<String> allowedAfterAdjusting(float[] logits) {
		this.processor.allow(this.allowed);
		this.processor.adjust(logits, this.allowed);
		int[] tokens = new int[this.allowed.count()];
		this.allowed.copyTo(tokens);
		return Arrays.stream(tokens)
			.mapToObj((token) -> new String(TOKENIZER.vocabulary().bytes(token), StandardCharsets.UTF_8))
			.toList();
	}

	@Test
	void keysAreForcedAndValuesAreSampled() {
		start(PERSON, OnBudget.CLOSE, 100);
		this.processor.writeUnasked(true);
		assertThat(this.heard.text).hasToString("{\"name");
		assertThat(this.heard.origins).containsOnly(Origin.FORCED);
		offer("\":\"Ada\",\"");
		this.processor.writeUnasked(true);
		offer("36}");
		assertThat(this.heard.text).hasToString("{\"name\":\"Ada\",\"age\":36}");
		assertThat(this.heard.outcome).isEqualTo(Outcome.COMPLETE);
		assertThat(this.heard.events).isEmpty();
	}

	@Test
	void aHurriedStringEndsSoonAfterItsMinimum() {
		start("{\"type\": \"string\", \"minLength\": 3000}", OnBudget.CLOSE, 100_000);
		offer("\"");
		this.processor.hurry("time is up");
		while (!this.processor.isFinished()) {
			this.processor.writeUnasked(false);
			this.processor.offer(TOKENIZER.id(" word"));
		}
		assertThat(this.heard.outcome).isEqualTo(Outcome.CLOSED_EARLY);
		assertThat(this.heard.text.length()).isBetween(3002, 3200);
	}

	@Test
	void finishingSaysWhyAHugeEndingIsNotWritten() {
		start("{\"type\": \"string\", \"minLength\": 70000}", OnBudget.CLOSE, 100);
		this.processor.finish("it was finished");
		assertThat(this.heard.outcome).isEqualTo(Outcome.TRUNCATED);
		assertThat(this.heard.events.getLast().detail()).contains("it was finished", "65536 bytes");
	}

	@Test
	void onlyAStepInAValueNeedsAllLogits() {
		start(PERSON, OnBudget.CLOSE, 100);
		offer("{\"na");
		assertThat(this.processor.needsAllLogits()).isFalse();
		offer("me\":\"Ada");
		assertThat(this.processor.needsAllLogits()).isTrue();
	}

	@Test
	void aForbiddenDigitIsAConflictAndEndsTheNumber() {
		start(PERSON, OnBudget.CLOSE, 100);
		offer("{\"name\":\"Ada\",\"age\":12");
		assertThat(allowedAfterAdjusting(wanting("5"))).containsExactly("}");
		assertThat(this.heard.conflicts).singleElement()
			.extracting(Conflict::pointer, Conflict::token)
			.containsExactly("/age", TOKENIZER.id("5"));
	}

	@Test
	void aSlipIsAllowedOnlyAsTheModelsFirstChoice() {
		start(PERSON, OnBudget.CLOSE, 100);
		offer("{\"name\":\"Press \"");
		assertThat(allowedAfterAdjusting(wanting(","))).doesNotContain("S");
		assertThat(allowedAfterAdjusting(wanting("S"))).contains("S").doesNotContain("T");
		assertThat(this.heard.text).hasToString("{\"name\":\"Press ");
		offer("S");
		assertThat(this.heard.text).hasToString("{\"name\":\"Press \\\"S");
	}

	@Test
	void forcedTokensInAValueWaitForTheirLogits() {
		start("{\"enum\": [\"negative\", \"positive\"]}", OnBudget.CLOSE, 100);
		offer("\"neg");
		this.processor.writeUnasked(true, 3);
		assertThat(this.heard.text).hasToString("\"negat");
		assertThat(this.processor.unjudgedPositions()).containsExactly(4, 5);
		this.processor.judgeForced(wanting("l"));
		this.processor.judgeForced(wanting("t"));
		assertThat(this.heard.conflicts).extracting(Conflict::position).containsExactly(4);
		this.processor.writeUnasked(true, 16);
		assertThat(this.heard.text).hasToString("\"negative");
		assertThat(this.processor.isFinished()).isFalse();
	}

	@Test
	void abandoningClosesADocumentOnlyIfNoValueIsMadeUp() {
		start(PERSON, OnBudget.CLOSE, 100);
		offer("{\"name\":\"Ada");
		this.processor.abandon("time ran out");
		assertThat(this.heard.outcome).isEqualTo(Outcome.TRUNCATED);
		assertThat(this.heard.events).singleElement()
			.isEqualTo(
					new FallbackEvent(FallbackEvent.Type.TRUNCATED, "/name", "The output is incomplete: time ran out"));
	}

	@Test
	void finishingFillsWhatIsMissingAndSaysSo() {
		start(PERSON, OnBudget.CLOSE, 100);
		offer("{\"name\":\"Ada");
		this.processor.finish("an operator asked");
		assertThat(this.heard.text).hasToString("{\"name\":\"Ada\",\"age\":0}");
		assertThat(this.heard.outcome).isEqualTo(Outcome.CLOSED_EARLY);
		assertThat(this.heard.events).extracting((event) -> event.type().code() + " " + event.pointer())
			.containsExactly("value_filled /age", "closed_early /name");
	}

	@Test
	void hurryingLetsAnOpenNumberFinish() {
		start("{\"type\": \"array\"}", OnBudget.CLOSE, 1000);
		offer("[18");
		this.processor.hurry("time ran out");
		this.processor.writeUnasked(true);
		offer("15]");
		assertThat(this.heard.text).hasToString("[1815]");
		assertThat(this.heard.outcome).isEqualTo(Outcome.COMPLETE);
	}

	@Test
	void aTokenOutsideTheMaskLeavesAGoodStateToRecoverFrom() {
		start(PERSON, OnBudget.CLOSE, 100);
		offer("{\"name\":\"Ada\",\"age\":3");
		assertThatIllegalStateException().isThrownBy(() -> this.processor.offer(TOKENIZER.id("Paris")));
		this.processor.recover(new IllegalStateException("injected"));
		assertThat(this.heard.text).hasToString("{\"name\":\"Ada\",\"age\":3}");
		assertThat(this.heard.events).extracting(FallbackEvent::type)
			.containsExactly(FallbackEvent.Type.ENGINE_FAULT, FallbackEvent.Type.CLOSED_EARLY);
	}

	@Test
	void aPlaceStaysWhereItWasTaken() {
		start(PERSON, OnBudget.CLOSE, 100);
		offer("{\"name\":\"Ada");
		Place place = this.processor.place();
		offer("\",\"age\":3");
		assertThat(place.matcher().orElseThrow().pointer()).isEqualTo("/name");
		assertThat(place.stringLength()).isEqualTo(3);
	}

	private static final class Recorder implements DecodingListener {

		final StringBuilder text = new StringBuilder();

		final List<Origin> origins = new ArrayList<>();

		final List<FallbackEvent> events = new ArrayList<>();

		final List<Conflict> conflicts = new ArrayList<>();

		Outcome outcome;

		@Override
		public void onToken(int token, Origin origin, List<Piece> pieces) {
			this.origins.add(origin);
			onRelease(pieces);
		}

		@Override
		public void onFallback(FallbackEvent event) {
			this.events.add(event);
		}

		@Override
		public void onConflict(Conflict conflict) {
			this.conflicts.add(conflict);
		}

		@Override
		public void onRelease(List<Piece> pieces) {
			pieces.forEach((piece) -> this.text.append(new String(piece.bytes(), StandardCharsets.UTF_8)));
		}

		@Override
		public void onEnd(Outcome outcome) {
			this.outcome = outcome;
		}

	}

}
