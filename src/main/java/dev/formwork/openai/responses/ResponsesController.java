package dev.formwork.openai.responses;

import dev.formwork.generation.Completion;
import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationRequest;
import dev.formwork.generation.GenerationService;
import dev.formwork.openai.RequestTranslator;
import dev.formwork.web.EventStream;
import dev.formwork.web.EventStreams;
import dev.formwork.web.Exchange;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Responses")
@RestController
class ResponsesController {

	/** The request that Swagger UI offers. It runs as it stands. */
	static final String EXAMPLE = """
			{"model": "default", "temperature": 0, "input": "Which city is the capital of France?",
			 "text": {"format": {"type": "json_schema", "name": "capital", "schema": {
			   "type": "object", "required": ["city"], "properties": {"city": {"type": "string"}}}}}}
			""";

	private final RequestTranslator translator;

	private final GenerationService service;

	private final EventStreams streams;

	ResponsesController(RequestTranslator translator, GenerationService service, EventStreams streams) {
		this.translator = translator;
		this.service = service;
		this.streams = streams;
	}

	@Operation(summary = "Create a response, which is not stored",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = @ExampleObject(name = "Extraction", value = EXAMPLE))))
	@PostMapping(path = "/v1/responses", consumes = MediaType.APPLICATION_JSON_VALUE)
	@Nullable ResponseEntity<JsonNode> respond(@Valid @RequestBody ResponsesRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange) {
		body.refuseWhatIsNotOffered();
		GenerationRequest request = this.translator.translate(body);
		try (Generation generation = exchange.start(this.service, request)) {
			ObjectNode response = ResponseEcho.of(exchange.replyId("resp_"), generation.model(), body,
					generation.sampling());
			if (request.streamed()) {
				stream(response, generation, this.streams.open(exchange));
				return null;
			}
			exchange.await(generation);
			Completion completion = generation.completions().getFirst();
			ResponseWriter writer = new ResponseWriter(response, (_) -> {
			});
			writer.acceptAll(completion);
			return ResponseEntity.ok()
				.contentType(MediaType.APPLICATION_JSON)
				.body(writer.finish(completion, generation.usage()));
		}
	}

	private static void stream(ObjectNode response, Generation generation, EventStream stream) {
		ResponseWriter writer = new ResponseWriter(response,
				(event) -> stream.send(event.get("type").asString(), event));
		writer.begin();
		stream.relay(generation, writer::accept,
				() -> writer.finish(generation.completions().getFirst(), generation.usage()), writer::fail);
	}

}
