package dev.formwork.openai.decisions;

import java.util.List;
import java.util.stream.IntStream;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationService;
import dev.formwork.generation.Questionnaire;
import dev.formwork.openai.TokenUsage;
import dev.formwork.web.ApiException;
import dev.formwork.web.Exchange;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Decisions")
@RestController
class DecisionsController {

	/** The request that Swagger UI offers. It runs as it stands. */
	private static final String EXAMPLE = """
			{"model": "default", "input": "I was charged twice, and I want my money back today!", "questions": [
			  {"type": "predicate", "name": "refund", "instructions": "Does the customer ask for a refund?"},
			  {"type": "choice", "name": "team", "instructions": "Which team should get this message?",
			   "choices": [{"value": "shipping"}, {"value": "billing"}, {"value": "recruiting"}]},
			  {"type": "score", "name": "mood", "instructions": "How does the customer feel?",
			   "levels": [{"label": "angry"}, {"label": "calm"}, {"label": "happy"}]}]}
			""";

	/** As at OpenAI. */
	private static final int MOST_QUESTIONS = 400;

	private final GenerationService service;

	DecisionsController(GenerationService service) {
		this.service = service;
	}

	@Operation(summary = "Answer questions about one input, with each option's probability",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = @ExampleObject(name = "Triage", value = EXAMPLE))))
	@PostMapping(path = "/v1/decisions", consumes = MediaType.APPLICATION_JSON_VALUE)
	ResponseEntity<JsonNode> decide(@RequestBody DecisionsRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange) {
		DecisionInput input = DecisionInput.read(body.input());
		List<DecisionQuestion> questions = readQuestions(body.questions());
		Questionnaire questionnaire = new Questionnaire(body.model(), input.instructions(), input.text(),
				questions.stream().map(DecisionQuestion::forModel).toList(), body.cacheKey());
		try (Generation generation = exchange.start(this.service, questionnaire)) {
			exchange.await(generation);
			ObjectNode decision = JsonNodeFactory.instance.objectNode().put("model", generation.model());
			ArrayNode answers = decision.putArray("answers");
			for (int i = 0; i < questions.size(); i++) {
				answers.add(questions.get(i).answer(generation.probabilities(i)));
			}
			TokenUsage.writeAsInputAndOutput(decision.putObject("usage"), generation.usage());
			return ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(decision);
		}
	}

	private static List<DecisionQuestion> readQuestions(@Nullable JsonNode sent) {
		if (sent == null || !sent.isArray() || sent.isEmpty() || sent.size() > MOST_QUESTIONS) {
			throw ApiException.invalid("questions", "must be an array of 1 to " + MOST_QUESTIONS + " questions");
		}
		return IntStream.range(0, sent.size())
			.mapToObj((i) -> DecisionQuestion.read(sent.get(i), "questions[" + i + "]"))
			.toList();
	}

	/**
	 * The body of {@code POST /v1/decisions}.
	 *
	 * @param input a string or an array of items
	 */
	record DecisionsRequest(@Nullable String model, @Nullable JsonNode input, @Nullable JsonNode questions,
			@JsonProperty("prompt_cache_key") @Nullable JsonNode promptCacheKey) {

		/** As JSON, which is what the other routes partition the cache by. */
		@Nullable String cacheKey() {
			return (this.promptCacheKey == null || this.promptCacheKey.isNull()) ? null
					: this.promptCacheKey.toString();
		}

	}

}
