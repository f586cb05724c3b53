package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.ReasoningFormat;
import dev.formwork.constraint.reply.Fork.Route;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.constraint.symbols.PromptText;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

import org.springframework.util.function.SingletonSupplier;

/**
 * Builds the chain of {@link Phase}s for one sequence: perhaps reasoning, then text, an
 * answer or calls.
 * <p>
 * For Qwen with one tool and {@code tool_choice: auto}, the chain is {@link Prose} up to
 * {@code <tool_call>}, and then the phases of the {@link CallLayout}.
 */
final class ReplyLayout {

	private final OutputPlan plan;

	private final Lexicon lexicon;

	private final CallFormat format;

	private final int[] prompt;

	private final JsonNotation json;

	private final CallLayout calls;

	ReplyLayout(OutputPlan plan, int[] prompt) {
		this.prompt = prompt;
		this.json = JsonNotation.start(new PromptText(prompt, plan.dialect().lexicon()), OptionalMember.before(plan));
		this.plan = plan;
		this.lexicon = plan.dialect().lexicon();
		this.format = plan.dialect().callFormat();
		this.calls = new CallLayout(plan, this.json);
	}

	Phase start() {
		if (!this.plan.spec().opening().isWholeTurn()) {
			return continuation(this.plan.spec().opening());
		}
		if (this.format == CallFormat.HARMONY) {
			return new HarmonyLayout(this.plan, this.calls, answer()).start();
		}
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
		if (this.plan.dialect().opensReasoning(this.prompt)) {
			return reasoning;
		}
		if (Boolean.FALSE.equals(this.plan.spec().thinks())) {
			// After a tool's result, the larger Gemma 4s write an empty thought.
			boolean mayWriteEmpty = format == ReasoningFormat.CHANNEL && !(body instanceof Document)
					&& !(body instanceof Sentence);
			return mayWriteEmpty ? skipping(format.open + format.label + "\n" + format.close, body) : body;
		}
		return Fork.of(this.lexicon,
				List.of(new Route(this.lexicon.spell(format.open + format.label), (_) -> reasoning)), body);
	}

	/**
	 * Goes on after text that the client has written, which the reply does not repeat.
	 */
	private Phase continuation(OutputSpec.Opening opening) {
		Phase answer = answer();
		if (answer != null) {
			return Objects.requireNonNull(answer.read(Bytes.utf8(opening.prefill()), Output.NOWHERE))
				.settle(Output.NOWHERE);
		}
		if (opening.raw()) {
			return Prose.text(this.lexicon, this.lexicon.markersWithText());
		}
		boolean mayCall = this.format.opensAnywhere() && this.format != CallFormat.HARMONY;
		return (mayCall || this.plan.tools().isEmpty()) ? body() : Prose.text(this.lexicon, Bytes.NONE);
	}

	/** Why the reply cannot begin with its prefill, if it cannot. */
	Optional<String> prefillFault() {
		String prefill = this.plan.spec().opening().prefill();
		if (!prefill.isEmpty() && this.plan.spec().toolUse().required()) {
			return Optional.of("a tool call is required, and that leaves no room for text");
		}
		Phase phase = answer();
		int[] characters = prefill.codePoints().toArray();
		for (int i = 0; phase != null && i < characters.length; i++) {
			Phase next = phase.copy().read(Bytes.utf8(Character.toString(characters[i])), Output.NOWHERE);
			if (next == null) {
				return Optional.of("after %d characters, the answer's format allows %s".formatted(i, phase.expected()));
			}
			phase = next;
		}
		return Optional.empty();
	}

	/** The most calls that the reply may make. */
	int maxCalls() {
		return this.calls.maxCalls();
	}

	/** The tokens to keep back from reasoning so that any one document can be written. */
	int roomForDocument(int maxTokens) {
		int room = Math.max(this.calls.roomForCall(maxTokens), switch (answer()) {
			case Document document -> ClosingPlan.room(document, maxTokens);
			case Sentence sentence -> ClosingPlan.room(sentence, maxTokens);
			case null, default -> 0;
		});
		return room + ((this.format == CallFormat.HARMONY) ? HarmonyLayout.headerTokens(this.lexicon) : 0);
	}

	private Phase skipping(String text, Phase next) {
		return Fork.skipping(this.lexicon, this.lexicon.spell(text), next);
	}

	private Phase body() {
		Phase answer = answer();
		if (this.plan.tools().isEmpty()) {
			return (answer != null) ? answer : Prose.text(this.lexicon, callMarkersWithText());
		}
		if (this.plan.spec().toolUse().required()) {
			List<String> openers = this.format.isTaggedList() ? this.format.openers() : List.of(this.format.opener);
			return Fork.of(this.lexicon, this.calls.firstHeads(openers), null);
		}
		if (answer != null) {
			// An answer may begin as a call does, so only a call's whole head decides.
			return Fork.of(this.lexicon, callsOrDecline(this.format.openers(), answer), answer);
		}
		Phase text = Prose.text(this.lexicon, Bytes.NONE);
		Supplier<Phase> afterOpener = SingletonSupplier
			.of(() -> Fork.of(this.lexicon, callsOrDecline(List.of(""), Prose.nonEmptyText(this.lexicon)), null));
		List<Route> openers = this.format.openers()
			.stream()
			.map((opener) -> new Route(this.lexicon.spell(opener), (_) -> afterOpener.get()))
			.toList();
		if (!this.format.opensAnywhere()) {
			return Fork.of(this.lexicon, openers, text);
		}
		Phase untilCall = Prose.until(this.lexicon, Channel.TEXT, this.lexicon.spell(this.format.opener), afterOpener);
		return (openers.size() > 1) ? Fork.of(this.lexicon, openers, untilCall) : untilCall;
	}

	/** An empty list of calls is dropped, and the model goes on to its answer. */
	private List<Route> callsOrDecline(List<String> openers, Phase answer) {
		List<Route> routes = new ArrayList<>(this.calls.firstHeads(openers));
		if (this.format.isTaggedList()) {
			Phase afterList = skipping("</tool_call>", answer);
			openers.forEach((opener) -> routes.add(new Route(this.lexicon.spell(opener + "[]"), (_) -> afterList)));
		}
		return routes;
	}

	/** Some clients describe tools in the prompt, and read the calls from the text. */
	private byte[] callMarkersWithText() {
		ByteArrayOutputStream markers = new ByteArrayOutputStream();
		for (String spelling : this.format.markers()) {
			byte first = this.lexicon.spell(spelling)[0];
			if (Lexicon.isMarker(first) && this.lexicon.vocabulary().isText(this.lexicon.markerToken(first))) {
				markers.write(first);
			}
		}
		return markers.toByteArray();
	}

	private @Nullable Phase answer() {
		CompiledSchema schema = this.plan.answer();
		if (schema == null) {
			return null;
		}
		ContextFreeGrammar grammar = schema.cached().contextFree();
		if (grammar != null) {
			return new Sentence(this.lexicon, grammar.newMatcher());
		}
		boolean plain = this.plan.isPlainText();
		Document answer = new Document(this.lexicon, Channel.ANSWER, schema.grammar().newMatcher(),
				plain ? new PlainTextNotation() : this.json, (_) -> Phase.Finished.INSTANCE);
		if (plain && !answer.match(Bytes.of('"'))) {
			throw new IllegalStateException("A plain answer's schema must allow a string");
		}
		return answer;
	}

}
