package dev.formwork.generation;

import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;

import dev.formwork.constraint.ConstrainedDecodingService;
import dev.formwork.constraint.JsonSchemaLogitsProcessor;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.confidence.Transcript;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.labels.LabelChooser;
import dev.formwork.constraint.reply.OddsRecorder;
import dev.formwork.generation.scheduler.Sequence;
import dev.formwork.generation.scheduler.SequenceEvent;
import dev.formwork.generation.scheduler.SequenceObserver;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/** Creates one request's sequences, and submits them to its model's scheduler. */
final class SequenceLauncher {

	static final Sampling GREEDY = new Sampling(0, 1, 0, 0, 0, Sampling.Penalties.NONE, Map.of(), 0,
			Sampling.NO_LOGPROBS);

	private static final Sampling LIKELIEST_TOKENS = new Sampling(0, 1, 0, 0, 0, Sampling.Penalties.NONE, Map.of(), 0,
			20);

	private final ServedModel model;

	private final OutputPlan plan;

	private final ConstrainedDecodingService decoding;

	private final Sequence.Owner owner;

	private final RequestTrace trace;

	private final Sampling sampling;

	private final int maxTokens;

	private final LabelScoring labels;

	private final ReplyMemory memory;

	private final Drafting drafting;

	SequenceLauncher(ServedModel model, OutputPlan plan, ConstrainedDecodingService decoding, Sequence.Owner owner,
			RequestTrace trace, Sampling sampling, int maxTokens, ReplyMemory memory, LabelScoring labels,
			Drafting drafting) {
		this.drafting = drafting;
		this.model = model;
		this.plan = plan;
		this.decoding = decoding;
		this.owner = owner;
		this.trace = trace;
		this.sampling = sampling.on(model.loaded().sampling());
		this.maxTokens = maxTokens;
		this.memory = memory;
		this.labels = labels;
	}

	OutputPlan plan() {
		return this.plan;
	}

	/** Starts an attempt at a choice. */
	Launched startReply(int choice, int[] prompt, SplittableRandom random, Consumer<SequenceEvent> events) {
		int budget = Math.min(this.maxTokens, roomAfter(prompt.length));
		SequenceTrace trace = this.trace.beginAttempt(choice, this.plan, prompt.length, budget);
		Transcript transcript = new Transcript();
		int recorded = this.plan.spec().constraints().needsConfidence() ? Integer.MAX_VALUE
				: trace.wantsFields() ? ReplyReview.LONGEST_UNASKED : 0;
		OddsRecorder odds = (this.plan.spec().isConstrained() && recorded > 0)
				? new OddsRecorder(this.plan.dialect().lexicon(), transcript, recorded) : null;
		LabelChooser labels = this.labels.newChooser();
		Sequence sequence = new Sequence(this.owner, Sequence.Purpose.REPLY,
				new Sequence.Input(prompt, budget, this.sampling, random, vocabulary(), odds, labels,
						this.drafting.forPrompt(prompt, this.sampling)),
				(listener) -> this.decoding.newProcessor(this.plan, prompt, budget, listener), trace.recorder(),
				events.andThen(this.memory::count));
		this.model.scheduler().submit(sequence);
		return new Launched(sequence, trace, transcript, labels);
	}

	/**
	 * Starts a greedy sequence with no mask. It has no trace, and counts in no metric.
	 * @param tokens a reply's prompt and tokens up to a conflict, then the token that the
	 * model wanted there
	 */
	Sequence startLookahead(int[] tokens, Conflict conflict, int maxTokens, Consumer<SequenceEvent> events) {
		Sequence sequence = new Sequence(this.owner, Sequence.Purpose.LOOKAHEAD,
				new Sequence.Input(tokens, maxTokens, GREEDY, new SplittableRandom(0), vocabulary(), null, null, null),
				(listener) -> JsonSchemaLogitsProcessor.lookingAhead(this.plan, conflict, maxTokens, listener),
				SequenceObserver.NONE, events);
		this.model.scheduler().submit(sequence);
		return sequence;
	}

	/**
	 * Starts a sequence of one token, which comes with the likeliest others. As a
	 * lookahead, it has no trace and counts in no metric.
	 */
	Sequence startProbe(int[] prompt, Consumer<SequenceEvent> events) {
		Sequence sequence = new Sequence(this.owner, Sequence.Purpose.LOOKAHEAD,
				new Sequence.Input(prompt, 1, LIKELIEST_TOKENS, new SplittableRandom(0), vocabulary(), null, null,
						null),
				(listener) -> this.decoding.newProcessor(this.plan, prompt, 1, listener), SequenceObserver.NONE,
				events);
		this.model.scheduler().submit(sequence);
		return sequence;
	}

	/** How many more tokens the context holds after so many. */
	int roomAfter(int tokens) {
		return this.model.contextLength() - tokens;
	}

	private Vocabulary vocabulary() {
		return this.model.loaded().tokenizer().vocabulary();
	}

	/**
	 * @param transcript stays empty unless the request or the dashboard needs confidences
	 * @param labels null unless its labels are scored
	 */
	record Launched(Sequence sequence, SequenceTrace trace, Transcript transcript, @Nullable LabelChooser labels) {
	}

}
