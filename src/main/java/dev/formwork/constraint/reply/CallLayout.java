package dev.formwork.constraint.reply;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.Channel;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.reply.CandidateTools.Candidate;
import dev.formwork.constraint.reply.Fork.Route;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.grammar.Matcher;
import dev.formwork.support.Bytes;

import org.springframework.util.function.SingletonSupplier;

/**
 * Builds the phases of a reply's tool calls: a {@link Fork} over the tools'
 * <em>heads</em> (the text up to the arguments), a {@link Document} for the arguments,
 * and a fork between the end of the reply and another head.
 * <p>
 * In a tagged list the arguments may come first. They then go to {@link CandidateTools},
 * and a fork over the names of the tools that they fit follows them.
 */
final class CallLayout {

	private static final byte[] OPEN_BRACE = Bytes.of('{');

	private static final List<String> LIST_OPENINGS = List.of("[", "[\n", "\n[", "\n[\n");

	private static final List<String> LIST_SEPARATORS = List.of("}, ", "},\n");

	private static final List<String> LIST_ENDINGS = List.of("}]", "}\n]");

	/** The model may spell a name in more tokens than the fewest. */
	private static final int SPARE_NAME_TOKENS = 2;

	private final OutputPlan plan;

	private final Lexicon lexicon;

	private final CallFormat format;

	private final JsonNotation json;

	private final Supplier<Phase> afterCall = SingletonSupplier.of(this::afterCall);

	private final Supplier<CandidateTools> allTools = SingletonSupplier.of(this::allTools);

	CallLayout(OutputPlan plan, JsonNotation json) {
		this.plan = plan;
		this.lexicon = plan.dialect().lexicon();
		this.format = plan.dialect().callFormat();
		this.json = json;
	}

	/** The most calls that the reply may make. */
	int maxCalls() {
		return (this.plan.spec().toolUse().parallel() && !this.format.separator.isEmpty()) ? Integer.MAX_VALUE : 1;
	}

	/** The tokens in which a call to any one tool can be written. */
	int roomForCall(int maxTokens) {
		int room = 0;
		for (String tool : this.plan.tools().keySet()) {
			byte[] head = head(this.format.opener + this.format.beforeName, tool, this.format.afterName);
			int arguments = ClosingPlan.room(arguments(tool, Output.NOWHERE), maxTokens);
			room = Math.max(room, this.lexicon.encodeGreedily(head).length + arguments);
		}
		return room;
	}

	/** The routes from these openers to the first call's arguments. */
	List<Route> firstHeads(List<String> openers) {
		List<Route> routes = new ArrayList<>();
		for (String opener : openers) {
			if (this.format.isTaggedList()) {
				LIST_OPENINGS.forEach((opening) -> routes.addAll(listEntries(opener + opening)));
			}
			else {
				routes.addAll(heads(opener + this.format.beforeName, this.format.afterName));
			}
		}
		return routes;
	}

	/** A route for each tool, with its name between these texts. */
	List<Route> heads(String beforeName, String afterName) {
		return this.plan.tools()
			.keySet()
			.stream()
			.map((tool) -> new Route(head(beforeName, tool, afterName), (output) -> arguments(tool, output)))
			.toList();
	}

	private Phase afterCall() {
		List<Route> routes = new ArrayList<>();
		boolean more = maxCalls() > 1;
		if (this.format.isTaggedList()) {
			LIST_ENDINGS.forEach((end) -> routes.add(new Route(Bytes.utf8(end), (_) -> Phase.Finished.INSTANCE)));
			if (more) {
				LIST_SEPARATORS.forEach((separator) -> routes.addAll(listEntries(separator)));
			}
		}
		else {
			byte[] last = this.lexicon.spell(this.format.afterArguments + this.format.afterLastCall);
			routes.add(new Route(Bytes.concat(last, Bytes.of(Lexicon.END)), (_) -> Phase.Finished.INSTANCE));
			if (more) {
				routes.addAll(heads(this.format.afterArguments + this.format.beforeNextName(), this.format.afterName));
			}
		}
		return Fork.of(this.lexicon, routes, null);
	}

	private List<Route> listEntries(String before) {
		List<Route> routes = new ArrayList<>(heads(before + "{\"name\": \"", this.format.afterName));
		routes.add(new Route(this.lexicon.spell(before + "{\"arguments\": {"), this::unnamedArguments));
		return routes;
	}

	/** Goes on past the name, so that no tool's head is the start of another's. */
	private byte[] head(String beforeName, String tool, String afterName) {
		return Bytes.concat(this.lexicon.spell(beforeName), Bytes.utf8(tool), this.lexicon.spell(afterName),
				(this.format == CallFormat.QWEN_XML || this.format == CallFormat.LFM_2) ? Bytes.NONE : OPEN_BRACE);
	}

	private Document arguments(String tool, Output output) {
		output.write(Channel.CALL, Bytes.utf8(tool));
		Notation notation = switch (this.format) {
			case GEMMA_4 -> GemmaNotation.start(this.lexicon.spell(CallFormat.GEMMA_QUOTE)[0]);
			case QWEN_XML -> XmlNotation.START;
			case LFM_2 -> PythonNotation.START;
			default -> this.json;
		};
		return opened(
				new Document(this.lexicon, Channel.ARGUMENTS, matcherFor(tool), notation, (_) -> this.afterCall.get()),
				output);
	}

	private Document unnamedArguments(Output output) {
		return opened(new Document(this.lexicon, Channel.ARGUMENTS, this.allTools.get().copy(), this.json, this::names),
				output);
	}

	private static Document opened(Document arguments, Output output) {
		return (Document) Objects.requireNonNull(arguments.read(OPEN_BRACE, output));
	}

	private Matcher matcherFor(String tool) {
		return this.plan.tool(tool).newMatcher();
	}

	private CandidateTools allTools() {
		Set<String> tools = this.plan.tools().keySet();
		int longest = tools.stream().mapToInt((tool) -> this.lexicon.encodeGreedily(name(tool)).length).max().orElse(0);
		return new CandidateTools(tools.stream().map((tool) -> new Candidate(tool, matcherFor(tool))).toList(),
				this.lexicon.size(), longest + SPARE_NAME_TOKENS);
	}

	/** The model writes the name even if only one is left, to keep its context whole. */
	private Phase names(Document arguments) {
		boolean unsent = arguments.awaitsName();
		byte[] held = arguments.held();
		List<Route> routes = ((CandidateTools) arguments.matcher()).names()
			.stream()
			.map((tool) -> new Route(name(tool), (output) -> {
				if (unsent) {
					output.write(Channel.CALL, Bytes.utf8(tool));
					output.write(Channel.ARGUMENTS, held);
				}
				return this.afterCall.get();
			}))
			.toList();
		return unsent ? Fork.ofNames(this.lexicon, routes) : Fork.of(this.lexicon, routes, null);
	}

	private static byte[] name(String tool) {
		return Bytes.utf8(", \"name\": \"" + tool + "\"");
	}

}
