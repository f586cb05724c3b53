package dev.formwork.generation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

import dev.formwork.constraint.Constraints;
import dev.formwork.constraint.OnBudget;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.OutputSpec.Answer;
import dev.formwork.constraint.labels.Scoring;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.prompt.Question;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Closed questions about one text. The model sees each of them on its own.
 *
 * @param model null for the default model
 * @param instructions the system messages
 * @param promptCacheKey as in {@link GenerationRequest}
 */
@Internal
public record Questionnaire(@Nullable String model, List<String> instructions, String text, List<Question> questions,
		@Nullable String promptCacheKey) {

	/** Room for any label, and for the tokens with which a model begins its answer. */
	static final int ANSWER_TOKENS = Scoring.LONGEST_LABEL + 16;

	/** The index of the question that has the most text. */
	int longest() {
		List<Integer> lengths = this.questions.stream().map((question) -> question.about("").length()).toList();
		return lengths.indexOf(Collections.max(lengths));
	}

	/** The request that asks one of the questions. */
	GenerationRequest request(int index) {
		Question question = this.questions.get(index);
		List<Message> messages = new ArrayList<>();
		this.instructions.forEach((instruction) -> messages.add(Message.of(Role.SYSTEM, instruction)));
		messages.add(Message.of(Role.USER, question.about(this.text)));

		ObjectNode schema = JsonNodeFactory.instance.objectNode().put("type", "string");
		question.labels().forEach(schema.putArray("enum")::add);
		Answer answer = new Answer(Answer.Kind.PLAIN_TEXT,
				new OutputSpec.Schema(schema, false, "questions[" + index + "]"), null);
		OutputSpec output = new OutputSpec(answer, List.of(), new OutputSpec.ToolUse(false, false),
				new OutputSpec.Thinking(false, 0), new Constraints(GrammarOptions.DEFAULTS, OnBudget.CUT, false));
		return new GenerationRequest(this.model, messages, Map.of(), output, SequenceLauncher.GREEDY, 1, ANSWER_TOKENS,
				List.of(), false, this.promptCacheKey, "", GenerationRequest.PromptOptions.NONE, List.of());
	}

}
