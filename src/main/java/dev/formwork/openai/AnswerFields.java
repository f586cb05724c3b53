package dev.formwork.openai;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.constraint.AnchoredPattern;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.OutputSpec.Answer;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads each of the ways in which OpenAI, llama.cpp, vLLM and Ollama ask for a form of
 * answer.
 */
final class AnswerFields {

	private AnswerFields() {
	}

	/** Returns null for free text. */
	static @Nullable Answer of(CompletionOptions request) {
		List<Answer> answers = new ArrayList<>();
		Answer format = (request.responseFormat() != null) ? request.responseFormat().toAnswer("response_format")
				: null;
		add("json", request.jsonSchema(), "json_schema", answers);
		add("json", request.guidedJson(), "guided_json", answers);
		add("choice", request.guidedChoice(), "guided_choice", answers);
		add("regex", request.guidedRegex(), "guided_regex", answers);
		add("grammar", request.guidedGrammar(), "guided_grammar", answers);
		add("grammar", request.grammar(), "grammar", answers);
		if (request.structuredOutputs() != null) {
			for (Map.Entry<String, JsonNode> member : request.structuredOutputs().entrySet()) {
				add(member.getKey(), member.getValue(), "structured_outputs." + member.getKey(), answers);
			}
		}
		boolean narrowsFormat = format != null && format.kind() == Answer.Kind.JSON_OBJECT && !answers.isEmpty()
				&& answers.getFirst().kind() != Answer.Kind.PLAIN_TEXT;
		if (format != null && !narrowsFormat) {
			answers.addFirst(format);
		}
		if (answers.size() > 1) {
			throw ApiException.invalid(answers.get(1).schema().param(),
					"cannot be combined with '" + answers.get(0).schema().param() + "'");
		}
		return answers.isEmpty() ? ollamaFormat(request.format()) : answers.getFirst();
	}

	/**
	 * The name is so general that it counts only in Ollama's two shapes, and beside no
	 * other field for the answer.
	 */
	private static @Nullable Answer ollamaFormat(@Nullable JsonNode format) {
		if (format != null && format.isObject()) {
			return ResponseFormat.schemaAnswer(format, null, false, "format");
		}
		return JsonFields.stringOrEmpty(format).equals("json") ? ResponseFormat.anyJsonAnswer("format") : null;
	}

	private static void add(String kind, @Nullable JsonNode member, String param, List<Answer> answers) {
		JsonNode value = JsonFields.present(member);
		// False is a schema. For any other member it means "not asked for".
		if (value == null || (value.isBoolean() && !value.booleanValue() && !kind.equals("json"))) {
			return;
		}
		// Clients of llama.cpp send an empty grammar for none.
		if (kind.equals("grammar") && value.isString() && value.stringValue().isEmpty()) {
			return;
		}
		answers.add(switch (kind) {
			case "json" -> ResponseFormat.schemaAnswer(value, null, false, param);
			case "json_object" -> ResponseFormat.anyJsonAnswer(param);
			case "choice" -> choice(value, param);
			case "regex" -> regex(value, param);
			case "grammar" -> Answer.inGrammar(GrammarSource.detect(text(value, param)), param);
			default -> throw ApiException.unsupported(param, ApiException.quote(param)
					+ " is not offered. Output can be held to a JSON Schema, a choice, a regular expression or a grammar.");
		});
	}

	private static Answer choice(JsonNode choices, String param) {
		if (!choices.isArray() || choices.isEmpty() || !choices.values().stream().allMatch(JsonNode::isString)) {
			throw ApiException.invalid(param, "must be an array of one or more strings");
		}
		return plainText("enum", choices, param);
	}

	private static Answer regex(JsonNode regex, String param) {
		return plainText("pattern", JsonNodeFactory.instance.stringNode(AnchoredPattern.of(text(regex, param), param)),
				param);
	}

	private static String text(JsonNode value, String param) {
		if (!value.isString()) {
			throw ApiException.invalid(param, "must be a string");
		}
		return value.stringValue();
	}

	private static Answer plainText(String keyword, JsonNode value, String param) {
		ObjectNode schema = JsonNodeFactory.instance.objectNode().put("type", "string").set(keyword, value);
		return new Answer(Answer.Kind.PLAIN_TEXT, new OutputSpec.Schema(schema, false, param), null);
	}

}
