package dev.formwork.constraint;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.schema.repair.Repair;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/**
 * A request's {@link OutputSpec} with its schemas compiled for one model. Its sequences
 * share it.
 *
 * @param tools by name, in the request's order
 */
public record OutputPlan(OutputSpec spec, ModelDialect dialect, @Nullable CompiledSchema answer,
		Map<String, CompiledSchema> tools) {

	/** The keywords of the answer's schema that are left to the validator. */
	public List<FallbackEvent> relaxedInAnswer() {
		return (this.answer != null) ? relaxed(this.answer, "") : List.of();
	}

	public List<FallbackEvent> relaxedInTool(String name) {
		return relaxed(tool(name), subject(name));
	}

	/** An event for each repair that changed what the answer's schema means. */
	@Internal
	public List<FallbackEvent> repairsInAnswer() {
		return (this.answer != null) ? repairs(this.answer, "") : List.of();
	}

	@Internal
	public List<FallbackEvent> repairsInTool(String name) {
		return repairs(tool(name), subject(name));
	}

	/** The validator's complaint about a whole answer, if it has one. */
	public Optional<FallbackEvent> checkAnswer(String content) {
		return check(Objects.requireNonNull(this.answer),
				isPlainText() ? StringNode.valueOf(content).toString() : content, "");
	}

	public Optional<FallbackEvent> checkArguments(String name, String arguments) {
		return check(tool(name), arguments, subject(name));
	}

	@Internal
	public boolean isPlainText() {
		return this.spec.answer() != null && this.spec.answer().kind() == OutputSpec.Answer.Kind.PLAIN_TEXT;
	}

	/** The same request with no tool on offer. */
	@Internal
	public OutputPlan withoutTools() {
		OutputSpec.Thinking asked = this.spec.thinking();
		return new OutputPlan(new OutputSpec(this.spec.answer(), List.of(), new OutputSpec.ToolUse(false, false),
				new OutputSpec.Thinking(this.spec.thinks(), asked.budget(), asked.effort()), this.spec.constraints(),
				this.spec.opening()), this.dialect, this.answer, Map.of());
	}

	/** The answer's schema, if there is one, and then the tools'. */
	@Internal
	public Stream<CompiledSchema> schemas() {
		return Stream.concat(Stream.ofNullable(this.answer), this.tools.values().stream());
	}

	public CompiledSchema tool(String name) {
		return Objects.requireNonNull(this.tools.get(name));
	}

	/**
	 * The schema of the tool that an event names, if it names one.
	 * @deprecated it reads the event's message; use {@link #tool} with the call's name
	 */
	@Deprecated
	public Optional<CompiledSchema> toolNamedIn(FallbackEvent event) {
		return this.tools.keySet()
			.stream()
			.filter((name) -> event.detail().startsWith(subject(name)))
			.findFirst()
			.map(this::tool);
	}

	/** Begins a message about a tool. */
	@Internal
	public static String subject(String tool) {
		return "Tool '" + tool + "': ";
	}

	private static List<FallbackEvent> repairs(CompiledSchema schema, String subject) {
		return schema.repaired()
			.repairs()
			.stream()
			.filter(Repair::changesMeaning)
			.map((repair) -> new FallbackEvent(FallbackEvent.Type.SCHEMA_REPAIRED, repair.pointer(),
					subject + repair.detail()))
			.toList();
	}

	private static List<FallbackEvent> relaxed(CompiledSchema schema, String subject) {
		return schema.relaxed()
			.stream()
			.map((relaxation) -> new FallbackEvent(FallbackEvent.Type.KEYWORD_RELAXED, relaxation.pointer(),
					subject + relaxation.keyword() + " is left to the validator: " + relaxation.reason()))
			.toList();
	}

	private static Optional<FallbackEvent> check(CompiledSchema schema, String json, String subject) {
		return schema.validator()
			.check(json)
			.map((violation) -> new FallbackEvent(FallbackEvent.Type.VALIDATION_FAILED, violation.pointer(),
					subject + violation.message()))
			.or(() -> checkText(schema.cached().contextFree(), json)
				.map((fault) -> new FallbackEvent(FallbackEvent.Type.VALIDATION_FAILED, "", subject + fault)));
	}

	/**
	 * Parses the text as the client will get it, which a stop string may have cut. That
	 * says nothing of a grammar that names tokens.
	 * @param json a string, or an object with one
	 */
	private static Optional<String> checkText(@Nullable ContextFreeGrammar grammar, String json) {
		if (grammar == null || grammar.namesTokens()) {
			return Optional.empty();
		}
		JsonNode value = JsonMapper.shared().readTree(json);
		try {
			return grammar.accepts((value.isObject() ? value.iterator().next() : value).stringValue())
					? Optional.empty() : Optional.of("The text does not match the grammar");
		}
		catch (GrammarException ex) {
			return Optional.of(String.valueOf(ex.getMessage()));
		}
	}

}
