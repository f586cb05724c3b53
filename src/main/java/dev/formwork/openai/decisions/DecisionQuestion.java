package dev.formwork.openai.decisions;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

import dev.formwork.generation.prompt.Question;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * One question of a request. Each type is a choice between options, and differs in how
 * those are sent and how their probabilities are reported.
 *
 * @param values what the answer calls each of the question's options
 */
record DecisionQuestion(Type type, @Nullable String name, Question forModel, List<JsonNode> values) {

	/** As at OpenAI. */
	private static final int MOST_OPTIONS = 255;

	private static final List<Question.Option> YES_OR_NO = List.of(new Question.Option("yes", ""),
			new Question.Option("no", ""));

	static DecisionQuestion read(JsonNode sent, String param) {
		String type = JsonFields.string(sent, "type", param);
		String name = JsonFields.optionalString(sent, "name", param);
		String instructions = DecisionInput.text(sent.get("instructions"), param + ".instructions");
		return switch (type) {
			case "predicate" -> new DecisionQuestion(Type.PREDICATE, name, new Question(instructions, YES_OR_NO),
					List.of(BooleanNode.TRUE, BooleanNode.FALSE));
			case "choice" -> choice(name, instructions, sent.path("choices"), param + ".choices");
			case "score" -> score(name, instructions, sent.path("levels"), param + ".levels");
			default -> throw ApiException.invalid(param + ".type", "must be one of: predicate, choice, score");
		};
	}

	private static DecisionQuestion choice(@Nullable String name, String instructions, JsonNode choices, String param) {
		checkCount(choices, param);
		List<Question.Option> options = new ArrayList<>();
		List<JsonNode> values = new ArrayList<>();
		Set<JsonNode> seen = new HashSet<>();
		for (JsonNode choice : choices) {
			String choiceParam = param + "[" + options.size() + "]";
			JsonNode value = choice.path("value");
			if (!value.isString() && !value.isBoolean()) {
				throw ApiException.invalid(choiceParam + ".value", "must be a string or a boolean");
			}
			if (!seen.add(value)) {
				throw ApiException.invalid(choiceParam + ".value", "repeats an earlier choice");
			}
			options.add(option(value.asString(), choice, choiceParam));
			values.add(value);
		}
		return new DecisionQuestion(Type.CHOICE, name, new Question(instructions, options), values);
	}

	private static DecisionQuestion score(@Nullable String name, String instructions, JsonNode levels, String param) {
		checkCount(levels, param);
		List<Question.Option> options = new ArrayList<>();
		for (JsonNode level : levels) {
			String levelParam = param + "[" + options.size() + "]";
			options.add(option(JsonFields.string(level, "label", levelParam), level, levelParam));
		}
		return new DecisionQuestion(Type.SCORE, name, new Question(instructions, options),
				IntStream.range(0, options.size()).<JsonNode>mapToObj(IntNode::valueOf).toList());
	}

	private static void checkCount(JsonNode options, String param) {
		if (!options.isArray() || options.size() < 2 || options.size() > MOST_OPTIONS) {
			throw ApiException.invalid(param, "must be an array of 2 to " + MOST_OPTIONS + " items");
		}
	}

	private static Question.Option option(String name, JsonNode sent, String param) {
		String description = JsonFields.optionalString(sent, "description", param);
		return new Question.Option(name, (description != null) ? description : "");
	}

	/**
	 * @param probabilities of each option; none if the request ended before it was scored
	 */
	ObjectNode answer(List<Double> probabilities) {
		ObjectNode answer = JsonNodeFactory.instance.objectNode()
			.put("type", probabilities.isEmpty() ? "refusal" : this.type.name().toLowerCase(Locale.ROOT))
			.put("name", this.name);
		if (probabilities.isEmpty()) {
			return answer;
		}
		if (this.type == Type.PREDICATE) {
			return answer.put("probability", round(probabilities.getFirst()));
		}
		Double highest = Collections.max(probabilities);
		if (this.type == Type.CHOICE) {
			answer.set("choice", this.values.get(probabilities.indexOf(highest)));
		}
		else {
			answer.put("score",
					round(IntStream.range(0, probabilities.size()).mapToDouble((i) -> i * probabilities.get(i)).sum()));
		}
		ArrayNode entries = answer.put("confidence", round(highest)).putArray("probabilities");
		for (int i = 0; i < probabilities.size(); i++) {
			ObjectNode entry = entries.addObject().set("value", this.values.get(i));
			if (this.type == Type.SCORE) {
				entry.put("label", this.forModel.options().get(i).name());
			}
			entry.put("probability", round(probabilities.get(i)));
		}
		return answer;
	}

	private static double round(double number) {
		return Math.round(number * 1000) / 1000.0;
	}

	enum Type {

		PREDICATE, CHOICE, SCORE

	}

}
