package dev.formwork.generation;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.generation.scheduler.Sequence;
import dev.formwork.generation.scheduler.SequenceEvent;
import org.jspecify.annotations.Nullable;

/**
 * Lets a model that calls a tool whatever it is asked answer in words when none fits. For
 * the request's thread.
 * <p>
 * A reminder after the user's message makes such a model hesitate over a tool that does
 * not fit, but also spoils the arguments for one that does. So the reply is written
 * without the reminder, and a second sequence, the probe, reads it and takes one step.
 * The probe starts once the reply has read the prompt, so that it shares that cache. The
 * reply is held back until the probe has ended, and is then either let through or
 * replaced.
 */
final class CheckedCalls implements Generation.Work {

	/** A call goes ahead if the reminded model still favours it by three to one. */
	private static final double MOST_DOUBT = 0.25;

	private final Function<Consumer<SequenceEvent>, Sequence> prober;

	private final Function<FallbackEvent, Choices> withoutTools;

	private final Mailbox mailbox;

	private final List<Mailbox.Delivery> held = new ArrayList<>();

	private Choices choices;

	private Verdict verdict = Verdict.OPEN;

	private @Nullable Sequence probe;

	/**
	 * @param withTools makes the usual reply, given where its sequences are to post
	 * @param prober starts the probe, given where its events go
	 * @param withoutTools makes the reply in words, given the event that it has to report
	 */
	CheckedCalls(Function<Mailbox.Route, Choices> withTools, Function<Consumer<SequenceEvent>, Sequence> prober,
			Function<FallbackEvent, Choices> withoutTools, Mailbox mailbox) {
		this.prober = prober;
		this.withoutTools = withoutTools;
		this.mailbox = mailbox;
		this.choices = withTools
			.apply((event, delivery) -> mailbox.post((listener) -> onReply(event, delivery, listener)));
	}

	/**
	 * Whether the model is of a family that needs the check, and its first token chooses
	 * between a call and words in reply to the user. The reminder makes SmolLM2 doubt
	 * most of its right calls too, so its doubt cannot be used.
	 */
	static boolean appliesTo(OutputPlan plan, List<Message> messages) {
		OutputSpec spec = plan.spec();
		return plan.dialect().callFormat() == CallFormat.GRANITE && !spec.tools().isEmpty()
				&& !spec.toolUse().required() && spec.answer() == null && Boolean.FALSE.equals(spec.thinks())
				&& spec.opening().isWholeTurn() && !messages.isEmpty()
				&& messages.getLast().role() == Message.Role.USER;
	}

	private void onReply(SequenceEvent event, Mailbox.Delivery delivery, Consumer<GenerationEvent> listener) {
		if (this.verdict == Verdict.KEPT) {
			delivery.run(listener);
		}
		else if (this.verdict == Verdict.OPEN) {
			this.held.add(delivery);
			if (this.probe == null && !(event instanceof SequenceEvent.Drafted) && (isWords(event) || !startProbe())) {
				keep(listener);
			}
		}
	}

	private static boolean isWords(SequenceEvent first) {
		return first instanceof SequenceEvent.Token token && token.pieces()
			.stream()
			.anyMatch((piece) -> piece.channel() == Channel.TEXT && beginsWithWord(piece.bytes()));
	}

	/** Returns false if the context has no room for the reminder. */
	private boolean startProbe() {
		try {
			this.probe = this.prober.apply((event) -> this.mailbox.post((listener) -> onProbe(event, listener)));
			return true;
		}
		catch (GenerationException noSuchPrompt) {
			return false;
		}
	}

	/** A probe that ends with no token, for whatever reason, casts no doubt. */
	private void onProbe(SequenceEvent event, Consumer<GenerationEvent> listener) {
		if (this.verdict != Verdict.OPEN) {
			return;
		}
		double doubt = (event instanceof SequenceEvent.Token token) ? chanceOfWords(token.logprob()) : 0;
		if (doubt > MOST_DOUBT) {
			replace(doubt);
		}
		else {
			keep(listener);
		}
	}

	private void keep(Consumer<GenerationEvent> listener) {
		this.verdict = Verdict.KEPT;
		this.held.forEach((delivery) -> delivery.run(listener));
		this.held.clear();
	}

	private void replace(double doubt) {
		this.verdict = Verdict.REPLACED;
		this.held.clear();
		this.choices.cancel();
		this.choices = this.withoutTools.apply(new FallbackEvent(FallbackEvent.Type.TOOL_SKIPPED, "",
				"The model doubts that any tool fits, so it answered without them", null, null,
				Math.round(doubt * 1000) / 1000.0));
		this.choices.start();
	}

	private static double chanceOfWords(@Nullable TokenLogprob first) {
		return (first == null) ? 0
				: first.alternatives()
					.stream()
					.filter((token) -> beginsWithWord(token.bytes()))
					.mapToDouble((token) -> Math.exp(token.logprob()))
					.sum();
	}

	/** A call begins with a tag or a bracket, and never with a letter or a digit. */
	private static boolean beginsWithWord(byte[] bytes) {
		String text = new String(bytes, StandardCharsets.UTF_8).strip();
		return !text.isEmpty() && Character.isLetterOrDigit(text.codePointAt(0));
	}

	@Override
	public void start() {
		this.choices.start();
	}

	@Override
	public boolean isFinished() {
		return this.choices.isFinished();
	}

	@Override
	public List<Completion> completions() {
		return this.choices.completions();
	}

	@Override
	public Usage usage() {
		return this.choices.usage();
	}

	@Override
	public void cancel() {
		this.choices.cancel();
		if (this.probe != null) {
			this.probe.cancel();
		}
	}

	private enum Verdict {

		OPEN, KEPT, REPLACED

	}

}
