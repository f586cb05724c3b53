package dev.formwork.constraint;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.QuotableText;
import dev.formwork.schema.SchemaException;
import dev.formwork.span.SpanFinder;
import dev.formwork.support.Bytes;
import dev.formwork.support.DeepStack;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * An {@link OutputPlan} whose {@code x-verbatim} strings are held to one request's text.
 * <p>
 * The answer and the tools are alternatives, like the branches of a union. One that the
 * text leaves with no value is dropped, and the request is refused only if the model
 * would have no way left to reply. An answer that needs a tool's result is thus put off
 * until the result is there.
 *
 * @param dropsAnything whether the plan lacks the answer or a tool that the request has
 * @param skippedTools an event for each tool that was dropped
 */
@Internal
public record BoundPlan(OutputPlan plan, boolean dropsAnything, List<FallbackEvent> skippedTools) {

	/**
	 * Binds a plan to a request's texts. One with no {@code x-verbatim} stays as it is.
	 * @param texts those of the user messages and the tool results
	 * @param onBound sees each new grammar before the next is made, and may refuse it
	 * with a {@link SchemaException}
	 * @throws SchemaRefusedException if a schema is refused
	 */
	public static BoundPlan of(OutputPlan plan, List<String> texts, Consumer<Grammar> onBound) {
		boolean needsText = plan.schemas().anyMatch((schema) -> schema.cached().hasVerbatim());
		return needsText ? DeepStack.call(() -> new Binder(texts, onBound).bind(plan))
				: new BoundPlan(plan, false, List.of());
	}

	private static final class Binder {

		private static final int CHARS_PER_STEP = 8;

		private final QuotableText text;

		private final Predicate<String> isSpan;

		private final Consumer<Grammar> onBound;

		/** Why the first of the dropped alternatives has no value. */
		private @Nullable SchemaRefusedException firstWithoutValue;

		Binder(List<String> texts, Consumer<Grammar> onBound) {
			this.text = new QuotableText(texts);
			this.isSpan = spanTest(new SpanFinder(texts));
			this.onBound = onBound;
		}

		BoundPlan bind(OutputPlan plan) {
			OutputSpec spec = plan.spec();
			CompiledSchema answer = plan.answer();
			if (answer != null && spec.answer() != null) {
				try {
					answer = bind(answer, spec.answer().schema());
				}
				catch (SchemaException ex) {
					drop("", spec.answer().schema(), ex);
					answer = null;
				}
			}
			Map<String, CompiledSchema> tools = new LinkedHashMap<>();
			List<FallbackEvent> skipped = new ArrayList<>();
			for (OutputSpec.Tool tool : spec.tools()) {
				try {
					tools.put(tool.name(), requireObject(bind(plan.tool(tool.name()), tool.parameters())));
				}
				catch (SchemaException ex) {
					String subject = OutputPlan.subject(tool.name());
					drop(subject, tool.parameters(), ex);
					skipped.add(new FallbackEvent(FallbackEvent.Type.TOOL_SKIPPED, ex.pointer(), subject
							+ "It was not offered, because the messages lack the text that its arguments must quote"));
				}
			}
			boolean mustCall = spec.toolUse().required() || (answer == null && spec.answer() != null);
			if (mustCall && tools.isEmpty() && this.firstWithoutValue != null) {
				throw this.firstWithoutValue;
			}
			OutputSpec left = new OutputSpec((answer != null) ? spec.answer() : null,
					spec.tools().stream().filter((tool) -> tools.containsKey(tool.name())).toList(),
					new OutputSpec.ToolUse(mustCall, spec.toolUse().parallel()), spec.thinking(), spec.constraints(),
					spec.opening());
			return new BoundPlan(new OutputPlan(left, plan.dialect(), answer, Collections.unmodifiableMap(tools)),
					this.firstWithoutValue != null, skipped);
		}

		private CompiledSchema bind(CompiledSchema schema, OutputSpec.Schema sent) {
			if (!schema.cached().hasVerbatim()) {
				return schema;
			}
			CompiledSchema bound = schema.boundTo(this.text, this.isSpan);
			if (sent.strict()) {
				bound.requireEnforced();
			}
			this.onBound.accept(bound.grammar());
			return bound;
		}

		/** It remembers, since a document is validated again for each overruled value. */
		private static Predicate<String> spanTest(SpanFinder spans) {
			Map<String, Boolean> known = new ConcurrentHashMap<>();
			return (value) -> known.computeIfAbsent(value, (_) -> {
				WorkBudget.charge(spans.length() / CHARS_PER_STEP);
				return spans.find(value).isPresent();
			});
		}

		/** Parameters that name no type still allow scalars when no object is left. */
		private static CompiledSchema requireObject(CompiledSchema parameters) {
			if (!parameters.grammar().newMatcher().advance(Bytes.of('{'))) {
				throw new SchemaException(SchemaException.Kind.UNSATISFIABLE, "", "",
						"no span of a user message or a tool result satisfies an x-verbatim that its object needs");
			}
			return parameters;
		}

		private void drop(String subject, OutputSpec.Schema schema, SchemaException reason) {
			SchemaRefusedException refusal = new SchemaRefusedException(subject, schema.param(), reason);
			if (reason.kind() != SchemaException.Kind.UNSATISFIABLE) {
				throw refusal;
			}
			this.firstWithoutValue = (this.firstWithoutValue != null) ? this.firstWithoutValue : refusal;
		}

	}

}
