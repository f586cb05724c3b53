package dev.formwork.generation;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

import dev.formwork.constraint.Channel;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.Piece;
import dev.formwork.generation.scheduler.SequenceEvent;
import dev.formwork.text.Utf8Decoder;
import org.jspecify.annotations.Nullable;

/**
 * Assembles one sequence's output into reasoning, content and tool calls, and produces
 * the events of a stream along the way.
 * <p>
 * The output arrives as pieces: bytes, each labelled with its channel. A token may end
 * inside a UTF-8 character, and text may end with the beginning of a stop string, so such
 * endings are held back until more arrives. With the stop string "END", the tokens "the
 * E" and "ast" give the events "the " and "East". A token's log probability is sent with
 * the next content event.
 */
final class ReplyAssembler {

	private final int choice;

	private final StopStrings stops;

	private final Utf8Decoder decoder = new Utf8Decoder();

	private final StringBuilder reasoning = new StringBuilder();

	private final StringBuilder content = new StringBuilder();

	private final List<Call> calls = new ArrayList<>();

	private final List<TokenLogprob> logprobs = new ArrayList<>();

	private final List<TokenLogprob> unsentLogprobs = new ArrayList<>();

	private Channel channel = Channel.REASONING;

	private int tokens;

	private int reasoningTokens;

	private int forcedTokens;

	private int guessedTokens;

	ReplyAssembler(int choice, List<String> stops) {
		this.choice = choice;
		this.stops = new StopStrings(stops);
	}

	void add(SequenceEvent.Token token, Consumer<GenerationEvent> listener) {
		this.tokens++;
		this.forcedTokens += (token.origin() == Origin.FORCED) ? 1 : 0;
		this.guessedTokens += token.guessed() ? 1 : 0;
		if (token.logprob() != null && token.logprob().bytes().length > 0) {
			this.unsentLogprobs.add(token.logprob());
		}
		token.pieces().forEach((piece) -> add(piece, listener));
	}

	void finish(Consumer<GenerationEvent> listener) {
		endChannel(listener);
	}

	void add(Piece piece, Consumer<GenerationEvent> listener) {
		if (piece.channel() != this.channel) {
			endChannel(listener);
			this.channel = piece.channel();
			dropLogprobsBefore(piece);
		}
		if (this.channel == Channel.REASONING) {
			this.reasoningTokens = this.tokens;
		}
		if (isStopped()) {
			return;
		}
		if (this.channel == Channel.CALL) {
			Call call = new Call(Ids.next("call_"), new String(piece.bytes(), StandardCharsets.UTF_8),
					new StringBuilder());
			listener.accept(new GenerationEvent.CallBegun(this.choice, this.calls.size(), call.id(), call.name()));
			this.calls.add(call);
		}
		else {
			String text = this.decoder.append(piece.bytes());
			write((this.channel == Channel.TEXT) ? this.stops.append(text) : text, listener);
		}
	}

	private void endChannel(Consumer<GenerationEvent> listener) {
		String cutCharacter = this.decoder.finish();
		write((this.channel == Channel.TEXT) ? this.stops.append(cutCharacter) + this.stops.finish() : cutCharacter,
				listener);
	}

	private void write(String text, Consumer<GenerationEvent> listener) {
		if (text.isEmpty()) {
			return;
		}
		switch (this.channel) {
			case REASONING -> {
				this.reasoning.append(text);
				listener.accept(new GenerationEvent.Reasoning(this.choice, text));
			}
			case TEXT, ANSWER -> {
				this.content.append(text);
				listener.accept(new GenerationEvent.Content(this.choice, text, takeLogprobs()));
			}
			case CALL, ARGUMENTS -> {
				this.calls.getLast().arguments().append(text);
				listener.accept(new GenerationEvent.Arguments(this.choice, this.calls.size() - 1, text));
			}
		}
	}

	private List<TokenLogprob> takeLogprobs() {
		List<TokenLogprob> taken = List.copyOf(this.unsentLogprobs);
		this.logprobs.addAll(taken);
		this.unsentLogprobs.clear();
		return taken;
	}

	/**
	 * Drops the unsent log probabilities of the previous channel. Those of the last
	 * tokens stay, as many as spell the new channel's first piece.
	 */
	private void dropLogprobsBefore(Piece first) {
		int start = this.unsentLogprobs.size();
		for (int length = 0; start > 0 && length < first.bytes().length;) {
			length += this.unsentLogprobs.get(--start).bytes().length;
		}
		this.unsentLogprobs.subList(0, start).clear();
	}

	/** Whether the text has met a stop string. */
	boolean isStopped() {
		return this.stops.isStopped();
	}

	@Nullable String stopString() {
		return this.stops.met();
	}

	String reasoning() {
		return this.reasoning.toString();
	}

	String content() {
		return this.content.toString();
	}

	List<ToolCall> calls() {
		return this.calls.stream()
			.map((call) -> new ToolCall(call.id(), call.name(), call.arguments().toString()))
			.toList();
	}

	List<TokenLogprob> logprobs() {
		return List.copyOf(this.logprobs);
	}

	int tokens() {
		return this.tokens;
	}

	int reasoningTokens() {
		return this.reasoningTokens;
	}

	int forcedTokens() {
		return this.forcedTokens;
	}

	int guessedTokens() {
		return this.guessedTokens;
	}

	private record Call(String id, String name, StringBuilder arguments) {
	}

}
