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
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.prompt.PromptWriter;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Applies {@code labels: scored} to one request's sequences. For the request's thread.
 */
final class LabelScoring {

	/** Stands for a text that says nothing. */
	static final String NO_CONTENT = "N/A";

	private final ServedModel model;

	private final boolean applies;

	private final @Nullable Baseline baseline;

	/**
	 * @param partition only requests with the same one share cached corrections
	 */
	LabelScoring(ServedModel model, OutputPlan plan, Sampling sampling, String partition) {
		this.model = model;
		// A request that biases tokens has asked for the choice to be made by tokens.
		this.applies = plan.spec().constraints().labels() == Labels.SCORED && sampling.logitBias().isEmpty()
				&& model.loaded().network().maxLogitRows() >= Scoring.LONGEST_LABEL
				&& Stream.concat(Stream.ofNullable(plan.answer()), plan.tools().values().stream())
					.anyMatch(LabelScoring::mayListLabels);
		this.baseline = this.applies ? baseline(model, plan, partition) : null;
	}

	private static boolean mayListLabels(CompiledSchema schema) {
		JsonNode source = schema.document().source();
		return Stream.of("enum", "const").map(source::findValue).anyMatch(Objects::nonNull);
	}

	/**
	 * The baseline has none of the request's messages, since even a system message may
	 * hold the text that is to be labelled. So it has to show the schema, whether or not
	 * the request's own prompt does.
	 */
	private static @Nullable Baseline baseline(ServedModel model, OutputPlan plan, String partition) {
		PromptWriter prompts = new PromptWriter(model.loaded(), model.contextLength(), describingSchema(plan), Map.of(),
				Scoring.LONGEST_LABEL);
		try {
			return new Baseline(prompts.write(List.of(Message.of(Role.USER, NO_CONTENT))), plan.isPlainText(),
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
