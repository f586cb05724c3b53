package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.ReasoningFormat;
import dev.formwork.constraint.reply.Fork.Route;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.PromptText;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

import org.springframework.util.function.SingletonSupplier;

/**
 * Builds the chain of {@link Phase}s for one sequence: perhaps reasoning, then text, an
 * answer or calls.
 * <p>
 * For Qwen with one tool and {@code tool_choice: auto}, the chain is {@link Prose} up to
 * {@code <tool_call>}, a {@link Fork} over the tools' <em>heads</em> (the text from there
 * to the arguments' opening brace), a {@link Document} for the arguments, and a fork
 * between the end of the reply and another head.
 */
final class ReplyLayout {

	private static final byte[] OPEN_BRACE = Bytes.of('{');

	/** Enough tokens for an opening marker that is spelled as text, and line breaks. */
	private static final int PROMPT_TAIL = 16;

	private final OutputPlan plan;

	private final Lexicon lexicon;

	private final CallFormat calls;

	private final int[] prompt;

	private final JsonNotation json;

	private final Supplier<Phase> afterCall = SingletonSupplier.of(this::afterCall);

	private final Supplier<Phase> afterOpener = SingletonSupplier.of(this::afterOpener);

	ReplyLayout(OutputPlan plan, int[] prompt) {
		this.prompt = prompt;
		this.json = JsonNotation.start(new PromptText(prompt, plan.dialect().lexicon()));
		this.plan = plan;
		this.lexicon = plan.dialect().lexicon();
		this.calls = plan.dialect().callFormat();
	}

	Phase start() {
		Phase body = body();
		ReasoningFormat format = this.plan.dialect().reasoningFormat();
		if (format == null) {
			return body;
		}
		// Models leave a blank line after their reasoning, which is no part of the
		// answer.
		Phase afterReasoning = skipping("\n", skipping("\n", body));
		Phase reasoning = Prose.until(this.lexicon, Channel.REASONING, this.lexicon.spell(format.close),
				() -> afterReasoning);
		if (promptOpensReasoning(format)) {
			return reasoning;
		}
		if (Boolean.FALSE.equals(this.plan.spec().thinks())) {
			return body;
		}
		return Fork.of(this.lexicon,
				List.of(new Route(this.lexicon.spell(format.open + format.label), (_) -> reasoning)), body);
	}

	/** Whether the template has left the model inside its reasoning. */
	private boolean promptOpensReasoning(ReasoningFormat format) {
		int[] prompt = this.prompt;
		byte[] tail = Bytes.concat(Arrays.stream(prompt, Math.max(0, prompt.length - PROMPT_TAIL), prompt.length)
			// Any other control token ends a message, whose text must not count.
			.mapToObj((token) -> (this.lexicon.symbols(token).length > 0) ? this.lexicon.symbols(token)
					: Bytes.of(Lexicon.END))
			.toArray(byte[][]::new));
		int end = tail.length;
		while (end > 0 && Bytes.isWhitespace(tail[end - 1])) {
			end--;
		}
		byte[] open = this.lexicon.spell(format.open + format.label);
		return end >= open.length && Arrays.equals(tail, end - open.length, end, open, 0, open.length);
	}

	/** The most calls that the reply may make. */
	int maxCalls() {
		return (this.plan.spec().toolUse().parallel() && !this.calls.separator.isEmpty()) ? Integer.MAX_VALUE : 1;
	}

	/** The tokens to keep back from reasoning so that any one document can be written. */
	int roomForDocument(int maxTokens) {
		int room = (this.plan.answer() != null) ? ClosingPlan.room(answer(this.plan.answer()), maxTokens) : 0;
		for (String tool : this.plan.tools().keySet()) {
			int head = this.lexicon.encodeGreedily(head(this.calls.opener + this.calls.beforeName, tool)).length;
			if (arguments(tool, Output.NOWHERE) instanceof Document arguments) {
				head += ClosingPlan.room(arguments, maxTokens);
			}
			room = Math.max(room, head);
		}
		return room;
	}

	private Phase skipping(String text, Phase next) {
		return Fork.of(this.lexicon, List.of(new Route(this.lexicon.spell(text), (_) -> next.copy())), next);
	}

	private Phase body() {
		Phase answer = (this.plan.answer() != null) ? answer(this.plan.answer()) : null;
		if (this.plan.tools().isEmpty()) {
			return (answer != null) ? answer : Prose.text(this.lexicon, callMarkersWithText());
		}
		if (this.plan.spec().toolUse().required()) {
			return heads(List.of(this.calls.opener), null);
		}
		if (answer != null) {
			// An answer may begin as a call does, so only a call's whole head decides.
			return heads(this.calls.openers(), answer);
		}
		if (this.calls.opensAnywhere()) {
			return Prose.until(this.lexicon, Channel.TEXT, this.lexicon.spell(this.calls.opener), this.afterOpener);
		}
		List<Route> openers = this.calls.openers()
			.stream()
			.map((opener) -> new Route(this.lexicon.spell(opener), (_) -> this.afterOpener.get()))
			.toList();
		return Fork.of(this.lexicon, openers, Prose.text(this.lexicon, Bytes.NONE));
	}

	/** Some clients describe tools in the prompt, and read the calls from the text. */
	private byte[] callMarkersWithText() {
		ByteArrayOutputStream markers = new ByteArrayOutputStream();
		for (String spelling : this.calls.markers()) {
			byte first = this.lexicon.spell(spelling)[0];
			if (Lexicon.isMarker(first) && this.lexicon.vocabulary().isText(this.lexicon.markerToken(first))) {
				markers.write(first);
			}
		}
		return markers.toByteArray();
	}

	private Document answer(CompiledSchema schema) {
		boolean plain = this.plan.isPlainText();
		Document answer = new Document(this.lexicon, Channel.ANSWER, schema.grammar().newMatcher(),
				plain ? new PlainTextNotation() : this.json, () -> Phase.Finished.INSTANCE);
		if (plain && !answer.match(Bytes.of('"'))) {
			throw new IllegalStateException("A plain answer's schema must allow a string");
		}
		return answer;
	}

	private Phase afterOpener() {
		return heads(List.of(""), null);
	}

	private Phase heads(List<String> openers, @Nullable Phase otherwise) {
		List<Route> routes = new ArrayList<>();
		openers.forEach((opener) -> addHeads(opener + this.calls.beforeName, routes));
		return Fork.of(this.lexicon, routes, otherwise);
	}

	private Phase afterCall() {
		List<Route> routes = new ArrayList<>();
		byte[] last = this.lexicon.spell(this.calls.afterArguments + this.calls.afterLastCall);
		routes.add(new Route(Bytes.concat(last, Bytes.of(Lexicon.END)), (_) -> Phase.Finished.INSTANCE));
		if (maxCalls() > 1) {
			addHeads(this.calls.afterArguments + this.calls.beforeNextName(), routes);
		}
		return Fork.of(this.lexicon, routes, null);
	}

	private void addHeads(String beforeName, List<Route> routes) {
		for (String tool : this.plan.tools().keySet()) {
			routes.add(new Route(head(beforeName, tool), (output) -> arguments(tool, output)));
		}
	}

	/**
	 * Ends with the arguments' brace, so that no tool's head is the start of another's.
	 */
	private byte[] head(String beforeName, String tool) {
		return Bytes.concat(this.lexicon.spell(beforeName), tool.getBytes(StandardCharsets.UTF_8),
				this.lexicon.spell(this.calls.afterName), OPEN_BRACE);
	}

	private Phase arguments(String tool, Output output) {
		output.write(Channel.CALL, tool.getBytes(StandardCharsets.UTF_8));
		Notation notation = (this.calls == CallFormat.GEMMA_4)
				? GemmaNotation.start(this.lexicon.spell(CallFormat.GEMMA_QUOTE)[0]) : this.json;
		Document arguments = new Document(this.lexicon, Channel.ARGUMENTS, this.plan.tool(tool).grammar().newMatcher(),
				notation, this.afterCall);
		return Objects.requireNonNull(arguments.read(OPEN_BRACE, output));
	}

}
