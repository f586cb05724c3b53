package dev.formwork.constraint.reply;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

import dev.formwork.constraint.Channel;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.reply.Fork.Route;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import org.jspecify.annotations.Nullable;

import org.springframework.util.function.SingletonSupplier;

/**
 * Builds the phases of a reply in gpt-oss's Harmony format. That is a series of messages,
 * each with a header that says what it is:
 *
 * <pre>
 * &lt;|channel|&gt;analysis&lt;|message|&gt;The user wants...&lt;|end|&gt;
 * &lt;|start|&gt;assistant&lt;|channel|&gt;final&lt;|message|&gt;{"city":"Oslo"}&lt;|return|&gt;
 * </pre>
 *
 * A reply has at most one message of reasoning ({@code analysis}), then at most one
 * preamble for the user ({@code commentary}), and ends with the answer ({@code final}) or
 * with one call. A call is a message whose header names a tool as its recipient, before
 * or after the channel.
 */
final class HarmonyLayout {

	private static final String NEXT_MESSAGE = "<|start|>assistant";

	private static final String BODY = "<|message|>";

	private static final String ANALYSIS = "<|channel|>analysis";

	private static final String COMMENTARY = "<|channel|>commentary";

	private static final String FINAL = "<|channel|>final";

	private static final String RECIPIENT = " to=functions.";

	/** The ways in which a header says that JSON follows. */
	private static final List<String> CONTENT_TYPES = List.of("", " json", " <|constrain|>json", "<|constrain|>json");

	private final OutputPlan plan;

	private final Lexicon lexicon;

	private final CallLayout calls;

	private final @Nullable Phase answer;

	private final Supplier<Phase> afterReasoning = SingletonSupplier.of(() -> header(NEXT_MESSAGE, Stage.REASONED));

	private final Supplier<Phase> afterPreamble = SingletonSupplier.of(() -> header(NEXT_MESSAGE, Stage.SPOKEN));

	HarmonyLayout(OutputPlan plan, CallLayout calls, @Nullable Phase answer) {
		this.plan = plan;
		this.lexicon = plan.dialect().lexicon();
		this.calls = calls;
		this.answer = answer;
	}

	/** The most tokens that the headers of the reasoning and of the answer take. */
	static int headerTokens(Lexicon lexicon) {
		String headers = ANALYSIS + BODY + NEXT_MESSAGE + FINAL + " <|constrain|>json" + BODY;
		return lexicon.encodeGreedily(lexicon.spell(headers)).length;
	}

	/** The prompt ends with the first message's role. */
	Phase start() {
		return header("", Boolean.FALSE.equals(this.plan.spec().thinks()) ? Stage.REASONED : Stage.START);
	}

	private Phase header(String role, Stage stage) {
		List<Route> routes = new ArrayList<>();
		if (stage == Stage.START) {
			routes.add(message(role + ANALYSIS, (_) -> prose(Channel.REASONING, this.afterReasoning)));
		}
		for (String type : CONTENT_TYPES) {
			routes.addAll(this.calls.heads(role + COMMENTARY + RECIPIENT, type + BODY));
			// The model also calls in the channel of its built-in tools.
			routes.addAll(this.calls.heads(role + ANALYSIS + RECIPIENT, type + BODY));
			routes.addAll(this.calls.heads(role + RECIPIENT, COMMENTARY + type + BODY));
		}
		Phase answer = this.answer;
		if (this.plan.spec().toolUse().required() && !this.plan.tools().isEmpty()) {
			return Fork.of(this.lexicon, routes, null);
		}
		if (answer != null) {
			CONTENT_TYPES.forEach((type) -> routes.add(message(role + FINAL + type, (_) -> answer.copy())));
			return Fork.settlingTo(this.lexicon, routes, answer);
		}
		if (stage != Stage.SPOKEN && !this.plan.tools().isEmpty()) {
			routes.add(message(role + COMMENTARY, (_) -> prose(Channel.TEXT, this.afterPreamble)));
		}
		routes.add(message(role + FINAL, (output) -> {
			if (stage == Stage.SPOKEN) {
				output.write(Channel.TEXT, this.lexicon.spell("\n\n"));
			}
			return prose(Channel.TEXT, () -> Phase.Finished.INSTANCE);
		}));
		return Fork.of(this.lexicon, routes, null);
	}

	private Route message(String header, Function<Output, Phase> body) {
		return new Route(this.lexicon.spell(header + BODY), body);
	}

	private Phase prose(Channel channel, Supplier<Phase> next) {
		return Prose.until(this.lexicon, channel, this.lexicon.spell("<|end|>"), next);
	}

	/** How far the reply has come: it may reason, it is past that, it has a preamble. */
	private enum Stage {

		START, REASONED, SPOKEN

	}

}
