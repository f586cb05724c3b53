package dev.formwork.generation.scheduler;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Step;
import org.jspecify.annotations.Nullable;

/**
 * One step of the batch: a forward pass over some sequences, their masks, and a sampled
 * token for each sequence that the pass has read to its end. A scheduler uses one
 * instance for all its steps, because the masks and logits are as large as the
 * vocabulary.
 * <p>
 * The masks are computed after the pass is started and before its logits are read. On a
 * GPU the two then overlap, and on any backend a narrow mask saves work: if it allows
 * only {@code true} and {@code false}, only those rows of the output matrix are
 * multiplied.
 * <p>
 * A sequence that has paused to score labels has {@link #addScoring other inputs} in the
 * same pass, and is given their logits in place of a token.
 * <p>
 * A sequence with a {@link Draft} may get several tokens. It samples as it would without
 * one. For as long as it writes the draft's tokens, the pass already has its next logits,
 * so it masks and samples again. Nothing is ever taken back but the cache's end, and the
 * same random numbers meet the same logits, so the draft cannot change the reply.
 */
final class DecodeStep {

	/**
	 * Logits are computed one by one only if at most one token in this many is allowed,
	 * since each costs more that way than in a product with the whole matrix.
	 */
	private static final int PARTIAL_LOGITS_SHARE = 8;

	/** A costly grammar's draft is cut short after this, since the others wait for it. */
	private static final long LONGEST_VERIFYING_NANOS = Duration.ofMillis(50).toNanos();

	private final LanguageModel model;

	private final int vocabularySize;

	private final SchedulerProperties properties;

	private final Sampler sampler;

	private final List<ScheduledSequence> members = new ArrayList<>();

	/** What the model reads of each member. */
	private final List<Step> inputs = new ArrayList<>();

	private final Map<ScheduledSequence, Draft> drafts = new HashMap<>();

	private final List<ScoringInput> scorings = new ArrayList<>();

	private final List<AllowedTokens> masks = new ArrayList<>();

	private final List<float[]> logits = new ArrayList<>();

	DecodeStep(LanguageModel model, int vocabularySize, SchedulerProperties properties, Sampler sampler) {
		this.model = model;
		this.vocabularySize = vocabularySize;
		this.properties = properties;
		this.sampler = sampler;
	}

	void clear() {
		this.members.clear();
		this.inputs.clear();
		this.drafts.clear();
		this.scorings.clear();
	}

	/** Has a sequence write the tokens that need no forward pass. */
	void writeUnasked(Sequence sequence) {
		sequence.writeUnasked(this.properties.forcedTokens(),
				Math.min(this.model.maxLogitRows(), BatchPlanner.LONGEST_DECODE_STEP));
	}

	/** The sequences that the pass reads to their end, and that then sample. */
	List<ScheduledSequence> sampling() {
		return IntStream.range(0, this.members.size())
			.filter((i) -> this.inputs.get(i).wantsLogits())
			.mapToObj(this.members::get)
			.toList();
	}

	/** How many tokens the pass reads. */
	int tokens() {
		return allInputs().stream().mapToInt((input) -> input.tokens().length).sum();
	}

	private List<Step> allInputs() {
		return Stream.concat(this.inputs.stream(), this.scorings.stream().map(ScoringInput::input)).toList();
	}

	/** The sequences that the pass works for. */
	List<ScheduledSequence> members() {
		return this.scorings.isEmpty() ? this.members
				: Stream.concat(this.members.stream(), this.scorings.stream().map(ScoringInput::member).distinct())
					.toList();
	}

	/**
	 * Has the model read tokens that are not the sequence's own.
	 * @param closesCache whether the input's cache is for this pass alone
	 * @param reader gets each whole row of logits that the input wants, in order
	 */
	void addScoring(ScheduledSequence member, Step input, boolean closesCache, Consumer<float[]> reader) {
		this.scorings.add(new ScoringInput(member, input, closesCache, reader));
	}

	/**
	 * Has the model read the next {@code count} tokens of a sequence. If any of them
	 * needs logits, they must reach to the sequence's end.
	 */
	void add(ScheduledSequence member, LanguageModel.Cache cache, int count) {
		Sequence sequence = member.sequence;
		int end = cache.length() + count;
		boolean wantsLogits = end == sequence.length();
		sequence.observer().onReading(end);
		this.members.add(member);
		this.inputs.add(new Step(cache, Arrays.copyOfRange(sequence.tokens(), cache.length(), end), wantsLogits,
				wantsLogits ? end - 1 - sequence.firstTokenNeedingLogits() : 0));
		if (this.masks.size() < this.members.size()) {
			this.masks.add(new AllowedTokens(this.vocabularySize));
		}
	}

	/** Has the model read the rest of a sequence that already has its logits. */
	void catchUp(ScheduledSequence member, LanguageModel.Cache cache) {
		int[] unread = Arrays.copyOfRange(member.sequence.tokens(), cache.length(), member.sequence.length());
		addScoring(member, new Step(cache, unread, false), false, (_) -> {
		});
	}

	/** Has the model read a draft after the tokens of a {@link #sampling()} member. */
	void addDraft(ScheduledSequence member, Draft draft) {
		int index = this.members.indexOf(member);
		Step own = this.inputs.get(index);
		int[] tokens = IntStream.concat(Arrays.stream(own.tokens()), Arrays.stream(draft.tokens())).toArray();
		own.cache().beginTentative();
		this.inputs.set(index, new Step(own.cache(), tokens, true, own.earlierRows() + draft.tokens().length));
		this.drafts.put(member, draft);
	}

	/**
	 * Runs the step. An exception comes from the model, and leaves the members' caches in
	 * an unknown state.
	 * @return the nanoseconds that the pass took, less those for the masks
	 */
	long run() {
		long passNanos = -System.nanoTime();
		// The pass has an entry for each member's last token, after those for its earlier
		// rows.
		List<Step> all = allInputs();
		int entries = all.stream().mapToInt((input) -> input.earlierRows() + 1).sum();
		int[] @Nullable [] wanted = new int[entries][];
		float[] @Nullable [] rows = new float[entries][];
		List<PendingSample> samples = new ArrayList<>();
		List<Runnable> readings = new ArrayList<>();
		try (LanguageModel.Pass pass = this.model.forward(all)) {
			int last = -1;
			int buffers = 0;
			for (int i = 0; i < this.inputs.size(); i++) {
				last += this.inputs.get(i).earlierRows() + 1;
				if (this.inputs.get(i).wantsLogits()) {
					ScheduledSequence member = this.members.get(i);
					Draft draft = this.drafts.get(member);
					int end = (draft != null) ? draft.end() : member.sequence.length();
					Map<Integer, float[]> ownRows = new HashMap<>();
					for (int token : tokensNeedingLogits(member.sequence, draft)) {
						rows[last - (end - 1 - token)] = buffer(buffers);
						ownRows.put(token, buffer(buffers++));
					}
					passNanos += System.nanoTime();
					PendingSample sample = new PendingSample(member, ownRows, mask(member, this.masks.get(i)),
							member.sequence.observer().wantsProbe());
					passNanos -= System.nanoTime();
					wanted[last - (end - member.sequence.length())] = partialLogitsFor(sample);
					samples.add(sample);
				}
			}
			for (ScoringInput scoring : this.scorings) {
				for (int row = 0; row <= scoring.input().earlierRows(); row++) {
					last++;
					if (scoring.input().wantsLogits()) {
						float[] buffer = buffer(buffers++);
						rows[last] = buffer;
						readings.add(() -> scoring.member().guard(() -> scoring.reader().accept(buffer)));
					}
				}
			}
			pass.readLogits(wanted, rows);
			passNanos += System.nanoTime();
		}
		finally {
			this.scorings.stream()
				.filter(ScoringInput::closesCache)
				.forEach((scoring) -> scoring.input().cache().close());
		}
		readings.forEach(Runnable::run);
		for (PendingSample sample : samples) {
			Draft draft = this.drafts.get(sample.member());
			sample.member().rolledBack = false;
			if (draft != null) {
				verify(sample, draft);
			}
			else {
				sample(sample);
			}
		}
		return passNanos;
	}

	private static int[] tokensNeedingLogits(Sequence sequence, @Nullable Draft draft) {
		return (draft == null) ? sequence.tokensNeedingLogits()
				: IntStream
					.concat(Arrays.stream(sequence.tokensNeedingLogits()),
							draft.needLogits().stream().map((index) -> draft.start() + index))
					.toArray();
	}

	private float[] buffer(int index) {
		if (index == this.logits.size()) {
			float[] row = new float[Math.max(this.model.logitsWidth(), this.vocabularySize)];
			// A tokenizer may have ids that the model has no logit for, and never writes.
			Arrays.fill(row, Float.NEGATIVE_INFINITY);
			this.logits.add(row);
		}
		return this.logits.get(index);
	}

	private AllowedTokens mask(ScheduledSequence member, AllowedTokens allowed) {
		member.charge(() -> member.sequence.computeMask(allowed));
		for (int token = this.model.logitsWidth(); token < this.vocabularySize; token++) {
			allowed.remove(token);
		}
		return allowed;
	}

	/** The only tokens whose logits are needed, or null for the whole row. */
	private int @Nullable [] partialLogitsFor(PendingSample sample) {
		int count = sample.allowed().count();
		if (!this.properties.partialLogits() || sample.probed() || sample.member().sequence.needsAllLogits()
				|| count == 0 || count > this.vocabularySize / PARTIAL_LOGITS_SHARE) {
			return null;
		}
		int[] tokens = new int[count];
		sample.allowed().copyTo(tokens);
		return tokens;
	}

	/** Samples along a draft, and then cuts what was not written off the cache. */
	private void verify(PendingSample first, Draft draft) {
		ScheduledSequence member = first.member();
		Sequence sequence = member.sequence;
		long start = System.nanoTime();
		sequence.beginDraft(draft);
		sample(first);
		while (System.nanoTime() - start < LONGEST_VERIFYING_NANOS && goesOn(member, first.rows())) {
			sample(new PendingSample(member, first.rows(), mask(member, first.allowed()),
					sequence.observer().wantsProbe()));
		}
		sequence.endDraft();
		// A paused sequence has its logits. Any other needs the next pass to give them.
		int kept = Math.min(draft.agreedLength(sequence.tokens(), sequence.length()),
				(sequence.scoring() != null) ? sequence.length() : sequence.firstTokenNeedingLogits());
		Objects.requireNonNull(member.cache).truncate(kept);
		member.rolledBack = member.read() < kept;
	}

	/** Whether the pass has the logits for a sequence's next token too. */
	private boolean goesOn(ScheduledSequence member, Map<Integer, float[]> rows) {
		Sequence sequence = member.sequence;
		if (sequence.isOver() || sequence.scoring() != null || !sequence.followsDraft()) {
			return false;
		}
		member.charge(() -> writeUnasked(sequence));
		return !sequence.isOver() && sequence.followsDraft()
				&& Arrays.stream(sequence.tokensNeedingLogits()).allMatch(rows::containsKey);
	}

	/** Sampling changes a row, so each is taken out as it is used. */
	private void sample(PendingSample sample) {
		Sequence sequence = sample.member().sequence;
		if (sequence.isOver()) {
			return;
		}
		List<float[]> rows = Arrays.stream(sequence.tokensNeedingLogits())
			.mapToObj((token) -> Objects.requireNonNull(sample.rows().remove(token)))
			.toList();
		if (sample.probed()) {
			sequence.observer()
				.probe(sequence.length() - sequence.promptLength(), rows.getLast(),
						Math.min(this.vocabularySize, this.model.logitsWidth()), sample.allowed());
		}
		sample.member().charge(() -> {
			rows.subList(0, rows.size() - 1).forEach(sequence::judgeForced);
			sequence.sample(rows.getLast(), sample.allowed(), this.sampler);
		});
		// It may have been the scoring that failed, and that is still to come.
		sample.member().suspect &= sequence.scoring() != null;
	}

	/**
	 * A member that has its mask, and waits for its logits.
	 *
	 * @param rows by the index of the token that they follow
	 * @param probed whether the sequence's observer wants to see this step
	 */
	private record PendingSample(ScheduledSequence member, Map<Integer, float[]> rows, AllowedTokens allowed,
			boolean probed) {
	}

	private record ScoringInput(ScheduledSequence member, Step input, boolean closesCache, Consumer<float[]> reader) {
	}

}
