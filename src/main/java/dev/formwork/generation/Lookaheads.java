package dev.formwork.generation;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OverruledValues;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.generation.FallbackRecorder.Finding;
import dev.formwork.generation.scheduler.Sequence;
import dev.formwork.generation.scheduler.SequenceEvent;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what the model wanted at each of one reply's conflicts, which are the places
 * where the mask forbade its first choice. For the request's thread.
 * <p>
 * One forbidden token says little: the {@code .} after {@code 7} may begin {@code 7.5} or
 * {@code 7.0}. So a second sequence, the lookahead, takes that token and goes on with no
 * mask to the end of the value. It starts from a copy of the reply's KV cache, and runs
 * in the same batch. Lookaheads run one at a time and share a budget of tokens. Once that
 * is spent, a conflict is judged by its one token.
 */
final class Lookaheads {

	/** The budget is this many tokens, plus one for each token of the reply. */
	private static final int BASE_TOKENS = 4 * Conflict.LOOKAHEAD_TOKENS;

	private final OutputPlan plan;

	private final SequenceLauncher launcher;

	private final int[] prompt;

	private final Consumer<SequenceEvent> events;

	private final List<Integer> reply = new ArrayList<>();

	private final List<Followed> conflicts = new ArrayList<>();

	/** The index of the conflict that is being followed, or is next. */
	private int current;

	private int spent;

	private @Nullable Sequence running;

	/**
	 * @param events gets the lookaheads' events on the model's thread, and has to bring
	 * them to {@link #accept} on the request's
	 */
	Lookaheads(OutputPlan plan, SequenceLauncher launcher, int[] prompt, Consumer<SequenceEvent> events) {
		this.plan = plan;
		this.launcher = launcher;
		this.prompt = prompt;
		this.events = events;
	}

	void addToReply(int token) {
		this.reply.add(token);
	}

	void add(Conflict conflict) {
		this.conflicts.add(new Followed(conflict, new ByteArrayOutputStream()));
		startNext();
	}

	/** Whether every conflict so far has had its lookahead, or will get none. */
	boolean isIdle() {
		return this.running == null;
	}

	private void startNext() {
		while (this.running == null && this.current < this.conflicts.size()) {
			this.running = start(this.conflicts.get(this.current).conflict());
			this.current += (this.running == null) ? 1 : 0;
		}
	}

	private @Nullable Sequence start(Conflict conflict) {
		int length = this.prompt.length + conflict.position() + 1;
		// The budget counts the reply only up to the conflict, so that the result does
		// not depend on how far the model's thread has got since.
		int room = Math.min(BASE_TOKENS + conflict.position() - this.spent, this.launcher.roomAfter(length));
		if (room <= 0 || conflict.isWholeWith(new byte[0])) {
			return null;
		}
		int[] tokens = Arrays.copyOf(this.prompt, length);
		for (int i = 0; i < conflict.position(); i++) {
			tokens[this.prompt.length + i] = this.reply.get(i);
		}
		tokens[length - 1] = conflict.token();
		return this.launcher.startLookahead(tokens, conflict, Math.min(room, Conflict.LOOKAHEAD_TOKENS), this.events);
	}

	void accept(SequenceEvent event) {
		if (event instanceof SequenceEvent.Token token) {
			this.spent++;
			token.pieces().forEach((piece) -> this.conflicts.get(this.current).symbols().writeBytes(piece.bytes()));
		}
		else if (event instanceof SequenceEvent.End || event instanceof SequenceEvent.Dropped) {
			this.running = null;
			this.current++;
			startNext();
		}
	}

	/**
	 * An event for each value of the finished reply that a conflict changed, by the index
	 * of its call. An answer's are under -1.
	 */
	Map<Integer, List<Finding>> overruledIn(String content, List<ToolCall> calls) {
		Map<Integer, OverruledValues> byCall = new HashMap<>();
		Map<Integer, List<Finding>> findings = new TreeMap<>();
		for (Followed followed : this.conflicts) {
			int call = followed.conflict().call();
			if (call >= calls.size()) {
				// The reply ended before the model named this call, so it was dropped.
				continue;
			}
			CompiledSchema schema = (call < 0) ? Objects.requireNonNull(this.plan.answer())
					: this.plan.tool(calls.get(call).name());
			OverruledValues document = byCall.computeIfAbsent(call,
					(_) -> (call < 0) ? OverruledValues.inAnswer(this.plan, schema, content)
							: OverruledValues.inCall(this.plan, calls.get(call).name(), calls.get(call).arguments()));
			document.judge(followed.conflict(), followed.symbols().toByteArray())
				.ifPresent((event) -> findings.computeIfAbsent(call, (_) -> new ArrayList<>())
					.add(new Finding(event, schema)));
		}
		return findings;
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
