package dev.formwork.openai.completions;

import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationRequest;
import dev.formwork.generation.GenerationService;
import dev.formwork.protocol.RequestTranslator;
import dev.formwork.protocol.ToolSelection;
import dev.formwork.web.EventStreams;
import dev.formwork.web.Exchange;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import org.jspecify.annotations.Nullable;

import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Completions")
@RestController
class TextController {

	/** The request that Swagger UI offers. It runs as it stands. */
	static final String EXAMPLE = """
			{"model": "default", "temperature": 0, "prompt": "The capital of France, as JSON: ",
			 "response_format": {"type": "json_schema", "json_schema": {"name": "capital", "schema": {
			   "type": "object", "required": ["city"], "properties": {"city": {"type": "string", "maxLength": 40}}}}}}
			""";

	private final RequestTranslator translator;

	private final GenerationService service;

	private final EventStreams streams;

	TextController(RequestTranslator translator, GenerationService service, EventStreams streams) {
		this.translator = translator;
		this.service = service;
		this.streams = streams;
	}

	@Operation(summary = "Continue a raw prompt, with no chat template",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = @ExampleObject(name = "A document", value = EXAMPLE))))
	@PostMapping(path = "/v1/completions", consumes = MediaType.APPLICATION_JSON_VALUE)
	@Nullable ResponseEntity<TextCompletion> complete(@Valid @RequestBody TextRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange) {
		body.refuseWhatIsNotOffered();
		GenerationRequest request = this.translator.translate(body, body.input(), ToolSelection.NONE);
		try (Generation generation = exchange.start(this.service, request)) {
			TextWriter writer = new TextWriter(exchange.replyId("cmpl-"), body, request, generation);
			if (request.streamed()) {
				writer.stream(this.streams.open(exchange));
				return null;
			}
			exchange.await(generation);
			return ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(writer.whole());
		}
	}

}
