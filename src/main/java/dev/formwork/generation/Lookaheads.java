package dev.formwork.generation;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;

import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OverruledValues;
import dev.formwork.constraint.conflict.Conflict;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what the model wanted at each of one reply's conflicts.
 * <p>
 * One forbidden token says little: the {@code .} after {@code 7} may begin {@code 7.5} or
 * {@code 7.0}. So a second sequence takes that token, and goes on with no mask to the end
 * of the value. It starts from the reply's KV cache and shares its passes. Lookaheads run
 * one at a time, and have a budget of tokens between them; past that, a conflict is
 * judged by its one token. For the request's thread.
 */
final class Lookaheads {

	/** The budget is this, and as many tokens again as the reply has. */
	private static final int BASE_TOKENS = 4 * Conflict.LOOKAHEAD_TOKENS;

	private final Job job;

	private final int[] prompt;

	private final Executor mailbox;

	private final List<Integer> reply = new ArrayList<>();

	private final List<Followed> conflicts = new ArrayList<>();

	/** The index of the conflict that is being followed, or is next. */
	private int current;

	private int spent;

	private @Nullable Sequence running;

	private @Nullable Runnable whenDone;

	Lookaheads(Job job, int[] prompt, Executor mailbox) {
		this.job = job;
		this.prompt = prompt;
		this.mailbox = mailbox;
	}

	void addToReply(int token) {
		this.reply.add(token);
	}

	void follow(Conflict conflict) {
		this.conflicts.add(new Followed(conflict, new ByteArrayOutputStream()));
		startNext();
	}

	/** Runs the action once every conflict has been followed. */
	void whenDone(Runnable action) {
		this.whenDone = action;
		startNext();
	}

	private void startNext() {
		while (this.running == null && this.current < this.conflicts.size()) {
			this.running = start(this.conflicts.get(this.current).conflict());
			this.current += (this.running == null) ? 1 : 0;
		}
		if (this.running == null && this.whenDone != null) {
			this.whenDone.run();
		}
	}

	private @Nullable Sequence start(Conflict conflict) {
		int length = this.prompt.length + conflict.position() + 1;
		// The budget depends on the conflict's place alone, and not on which thread is
		// ahead.
		int room = Math.min(BASE_TOKENS + conflict.position() - this.spent, this.job.model().contextLength() - length);
		if (room <= 0 || conflict.isWholeWith(new byte[0])) {
			return null;
		}
		int[] tokens = Arrays.copyOf(this.prompt, length);
		for (int i = 0; i < conflict.position(); i++) {
			tokens[this.prompt.length + i] = this.reply.get(i);
		}
		tokens[length - 1] = conflict.token();
		return this.job.lookAhead(tokens, conflict, Math.min(room, Conflict.LOOKAHEAD_TOKENS),
				(update) -> this.mailbox.execute(() -> accept(update)));
	}

	private void accept(Update update) {
		if (update instanceof Update.Token token) {
			this.spent++;
			token.pieces().forEach((piece) -> this.conflicts.get(this.current).symbols().writeBytes(piece.bytes()));
		}
		else if (update instanceof Update.End || update instanceof Update.Dropped) {
			this.running = null;
			this.current++;
			startNext();
		}
	}

	/** An event for each value of the finished reply that a conflict changed. */
	List<FallbackEvent> overruledIn(String content, List<ToolCall> calls) {
		OutputPlan plan = this.job.plan();
		Map<Integer, OverruledValues> byCall = new HashMap<>();
		List<FallbackEvent> events = new ArrayList<>();
		for (Followed followed : this.conflicts) {
			OverruledValues document = byCall.computeIfAbsent(followed.conflict().call(),
					(call) -> (call < 0)
							? OverruledValues.inAnswer(plan, Objects.requireNonNull(plan.answer()), content)
							: OverruledValues.inCall(plan, calls.get(call).name(), calls.get(call).arguments()));
			document.judge(followed.conflict(), followed.symbols().toByteArray()).ifPresent(events::add);
		}
		return events;
	}

	void cancel() {
		if (this.running != null) {
			this.running.cancel();
		}
	}

	/**
	 * @param symbols what the model wrote after the conflict's token
	 */
	private record Followed(Conflict conflict, ByteArrayOutputStream symbols) {
	}

}
