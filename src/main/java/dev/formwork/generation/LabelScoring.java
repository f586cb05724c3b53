package dev.formwork.generation;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.Labels;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.labels.Baseline;
import dev.formwork.constraint.labels.LabelChooser;
import dev.formwork.constraint.labels.Scoring;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.prompt.PromptWriter;
import dev.formwork.generation.prompt.Question;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Applies {@code labels: scored} to one request's sequences. For the request's thread.
 */
final class LabelScoring {

	/** Stands for a text that says nothing. */
	private static final String NO_CONTENT = "N/A";

	private final ServedModel model;

	private final boolean applies;

	private final @Nullable Baseline baseline;

	private LabelScoring(ServedModel model, boolean applies, @Nullable Baseline baseline) {
		this.model = model;
		this.applies = applies;
		this.baseline = baseline;
	}

	/**
	 * The baseline has none of the request's messages, since even a system message may
	 * hold the text that is to be labelled. So it has to show the schema, whether or not
	 * the request's own prompt does.
	 * @param partition only requests with the same one share cached corrections
	 */
	static LabelScoring ofReply(ServedModel model, OutputPlan plan, Sampling sampling, String partition) {
		// A request that biases tokens has asked for the choice to be made by tokens.
		boolean applies = plan.spec().constraints().labels() == Labels.SCORED && sampling.logitBias().isEmpty()
				&& canScore(model) && plan.schemas().anyMatch(LabelScoring::mayListLabels);
		if (!applies) {
			return new LabelScoring(model, false, null);
		}
		PromptWriter prompts = new PromptWriter(model.loaded(), model.contextLength(), describingSchema(plan), Map.of(),
				Scoring.LONGEST_LABEL);
		return new LabelScoring(model, true, baseline(model, plan, prompts, NO_CONTENT, partition));
	}

	/** The baseline is the same question about no text. */
	static LabelScoring ofQuestion(ServedModel model, OutputPlan plan, PromptWriter prompts, Question question,
			String partition) {
		if (!canScore(model)) {
			throw new GenerationException(Kind.MODEL_UNUSABLE, "This model cannot score a question's options.");
		}
		return new LabelScoring(model, true, baseline(model, plan, prompts, question.about(NO_CONTENT), partition));
	}

	private static boolean canScore(ServedModel model) {
		return model.loaded().network().maxLogitRows() >= Scoring.LONGEST_LABEL;
	}

	private static boolean mayListLabels(CompiledSchema schema) {
		JsonNode source = schema.document().source();
		return Stream.of("enum", "const").map(source::findValue).anyMatch(Objects::nonNull);
	}

	private static @Nullable Baseline baseline(ServedModel model, OutputPlan plan, PromptWriter prompts, String message,
			String partition) {
		try {
			return new Baseline(prompts.write(List.of(Message.of(Role.USER, message))), plan.isPlainText(),
					model.contextLength(), plan.dialect().lexicon(), model.labelBiases(), partition);
		}
		catch (GenerationException noSuchPrompt) {
			return null;
		}
	}

	private static OutputPlan describingSchema(OutputPlan plan) {
		OutputSpec spec = plan.spec();
		return new OutputPlan(new OutputSpec(spec.answer(), spec.tools(), spec.toolUse(),
				new OutputSpec.Thinking(false, 0), spec.constraints().describingSchema()), plan.dialect(),
				plan.answer(), plan.tools());
	}

	/** Null if the request's labels are sampled, or it has none. */
	@Nullable LabelChooser newChooser() {
		return this.applies
				? new LabelChooser(this.model.dialect().lexicon(), this.model.contextLength(), this.baseline) : null;
	}

}
