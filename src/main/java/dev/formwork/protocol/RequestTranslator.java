package dev.formwork.protocol;

import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

import dev.formwork.constraint.ConstraintProperties;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.generation.GenerationRequest;
import dev.formwork.generation.LimitProperties;
import dev.formwork.generation.Sampling;
import dev.formwork.generation.Sampling.Setting;
import dev.formwork.support.Internal;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import dev.formwork.web.RequestConstraints;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

import org.springframework.stereotype.Component;

import static java.util.Objects.requireNonNullElse;

/** Turns any route's request into a {@link GenerationRequest}, defaults applied. */
@Component
@Internal
public class RequestTranslator {

	/**
	 * Every stop string is searched for after every token, so their number is limited.
	 */
	private static final int MAX_STOP_STRINGS = 64;

	private static final int LONGEST_STOP_STRING = 1024;

	/**
	 * The template variables that the server sets. A request may not override them, since
	 * the prompt has to agree with the grammar.
	 */
	private static final Set<String> RESERVED_VARIABLES = Set.of("messages", "tools", "add_generation_prompt");

	private final ConstraintProperties constraints;

	private final SamplingProperties sampling;

	private final LimitProperties limits;

	RequestTranslator(ConstraintProperties constraints, SamplingProperties sampling, LimitProperties limits) {
		this.constraints = constraints;
		this.sampling = sampling;
		this.limits = limits;
	}

	public GenerationRequest translate(CommonOptions request, ModelInput input, ToolSelection tools) {
		int choices = requireNonNullElse(request.n(), 1);
		if (choices > this.limits.choices()) {
			throw ApiException.invalid("n", "must be at most " + this.limits.choices() + " (formwork.limits.choices)");
		}
		if (input.opening().raw() && (long) choices * input.messages().size() > this.limits.choices()) {
			throw ApiException.invalid("prompt",
					"has %d prompts, and with 'n' they may make %d choices (formwork.limits.choices)"
						.formatted(input.messages().size(), this.limits.choices()));
		}
		if (tools.declared() > this.limits.tools()) {
			throw ApiException.invalid("tools", "has %d tools, and the limit is %d (formwork.limits.tools)"
				.formatted(tools.declared(), this.limits.tools()));
		}
		Map<String, Object> variables = templateVariables(request);
		OutputSpec output = new OutputSpec(request.answer(), tools.tools(), tools.use(), thinking(request, variables),
				RequestConstraints.resolve(request.constraints(), this.constraints), input.opening());
		JsonNode cacheKey = request.promptCacheKey();
		return new GenerationRequest(request.model(), input.messages(), variables, output, sampling(request), choices,
				request.outputBudget(), stop(request), Boolean.TRUE.equals(request.stream()),
				(cacheKey == null || cacheKey.isNull()) ? null : cacheKey.toString(), request.predictedText(),
				input.options(), tools.notices());
	}

	private Sampling sampling(CommonOptions request) {
		Set<Setting> leftToModel = EnumSet.noneOf(Setting.class);
		double temperature = first(request.temperature(), this.sampling.temperature(), Setting.TEMPERATURE, leftToModel)
			.doubleValue();
		double topP = first(request.topP(), this.sampling.topP(), Setting.TOP_P, leftToModel).doubleValue();
		// llama.cpp and vLLM spell "no top-k" as -1.
		int topK = Math.max(0, first(request.topK(), this.sampling.topK(), Setting.TOP_K, leftToModel).intValue());
		double minP = first(request.minP(), this.sampling.minP(), Setting.MIN_P, leftToModel).doubleValue();
		Sampling.Penalties penalties = new Sampling.Penalties(requireNonNullElse(request.frequencyPenalty(), 0f),
				requireNonNullElse(request.presencePenalty(), 0f), first(request.repetitionPenalty(),
						this.sampling.repetitionPenalty(), Setting.REPETITION_PENALTY, leftToModel)
					.floatValue());
		long seed = (request.seed() != null && request.seed() != -1) ? request.seed()
				: ThreadLocalRandom.current().nextLong();
		return new Sampling(temperature, topP, topK, minP, seed, penalties, request.biases(),
				requireNonNullElse(request.minTokens(), 0), request.alternatives(), leftToModel);
	}

	/**
	 * The request's value, or else the property's. With neither, the setting is added to
	 * {@code leftToModel}, and has the value that changes no probability.
	 */
	private static Number first(@Nullable Number requested, @Nullable Number configured, Setting setting,
			Set<Setting> leftToModel) {
		Number given = (requested != null) ? requested : configured;
		if (given != null) {
			return given;
		}
		leftToModel.add(setting);
		return switch (setting) {
			case TEMPERATURE, TOP_P, REPETITION_PENALTY -> 1;
			case TOP_K, MIN_P -> 0;
		};
	}

	private static List<String> stop(CommonOptions request) {
		List<String> stop = JsonFields.strings(request.stop(), request.stopParam());
		if (stop.size() > MAX_STOP_STRINGS || stop.stream().anyMatch((text) -> text.length() > LONGEST_STOP_STRING)) {
			throw ApiException.invalid(request.stopParam(), "may have up to %d strings of up to %d characters"
				.formatted(MAX_STOP_STRINGS, LONGEST_STOP_STRING));
		}
		return stop;
	}

	private static Map<String, Object> templateVariables(CommonOptions request) {
		Map<String, Object> variables = new LinkedHashMap<>();
		if (request.chatTemplateKwargs() != null) {
			request.chatTemplateKwargs().forEach((name, value) -> {
				if (RESERVED_VARIABLES.contains(name)) {
					throw ApiException.invalid("chat_template_kwargs." + name, "is set by the server");
				}
				if (value != null) {
					variables.put(name, value);
				}
			});
		}
		return variables;
	}

	private static OutputSpec.Thinking thinking(CommonOptions request, Map<String, Object> variables) {
		Boolean enabled = request.enableThinking();
		Object variable = variables.get("enable_thinking");
		if (variable != null && !(variable instanceof Boolean)) {
			throw ApiException.invalid("chat_template_kwargs.enable_thinking", "must be true or false");
		}
		if (enabled == null) {
			enabled = (Boolean) variable;
		}
		ReasoningEffort effort = request.reasoningEffort();
		if (enabled == null && effort != null) {
			enabled = effort != ReasoningEffort.NONE;
		}
		Integer budget = request.thinkingTokenBudget();
		if (budget == null || budget < 0) {
			budget = (effort != null && effort != ReasoningEffort.NONE) ? effort.budget : Integer.MAX_VALUE;
		}
		return new OutputSpec.Thinking(enabled, budget,
				(effort != null) ? effort.name().toLowerCase(Locale.ROOT) : null);
	}

}
