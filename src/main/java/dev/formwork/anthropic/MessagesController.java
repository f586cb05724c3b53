package dev.formwork.anthropic;

import java.util.Map;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.Completion;
import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationRequest;
import dev.formwork.generation.GenerationService;
import dev.formwork.protocol.RequestTranslator;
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
import tools.jackson.databind.json.JsonMapper;

import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Messages")
@RestController
class MessagesController {

	/** The requests that Swagger UI offers. Each runs as it stands. */
	static final String EXTRACTION = """
			{"model": "default", "max_tokens": 100, "temperature": 0,
			 "messages": [{"role": "user", "content": "Which city is the capital of France?"}],
			 "output_config": {"format": {"type": "json_schema", "schema": {
			   "type": "object", "required": ["city"], "properties": {"city": {"type": "string"}}}}}}
			""";

	static final String TOOL_CALL = """
			{"model": "default", "max_tokens": 100, "temperature": 0,
			 "messages": [{"role": "user", "content": "What is the weather in Oslo?"}],
			 "tool_choice": {"type": "tool", "name": "get_weather"},
			 "tools": [{"name": "get_weather", "description": "The weather in a city",
			   "input_schema": {"type": "object", "required": ["city"], "properties": {"city": {"type": "string"}}}}]}
			""";

	private final RequestTranslator translator;

	private final GenerationService service;

	private final EventStreams streams;

	private final AnthropicErrorFormat errors;

	private final JsonMapper json;

	MessagesController(RequestTranslator translator, GenerationService service, EventStreams streams,
			AnthropicErrorFormat errors, JsonMapper json) {
		this.translator = translator;
		this.service = service;
		this.streams = streams;
		this.errors = errors;
		this.json = json;
	}

	@Operation(summary = "Continue a conversation in Anthropic's protocol",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = { @ExampleObject(name = "Extraction", value = EXTRACTION),
							@ExampleObject(name = "A tool call", value = TOOL_CALL) })))
	@PostMapping(path = "/v1/messages", consumes = MediaType.APPLICATION_JSON_VALUE)
	@Nullable ResponseEntity<JsonNode> create(@Valid @RequestBody MessagesRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange) {
		GenerationRequest request = translate(body);
		String id = exchange.replyId("msg_");
		try (Generation generation = exchange.start(this.service, request)) {
			if (request.streamed()) {
				EventStream stream = this.streams.open(exchange);
				stream.keepAliveWith("ping", Map.of("type", "ping"));
				MessageWriter writer = new MessageWriter(id, generation.model(), body, this.json,
						(event) -> stream.send(event.get("type").asString(), event));
				writer.begin(generation.usage().promptTokens());
				stream.relay(generation, writer::accept,
						() -> writer.finish(generation.completions().getFirst(), generation.usage()),
						(failure) -> stream.send("error", this.errors.body(failure)));
				return null;
			}
			exchange.await(generation);
			Completion completion = generation.completions().getFirst();
			MessageWriter writer = new MessageWriter(id, generation.model(), body, this.json, (_) -> {
			});
			completion.replay(0, writer::accept);
			return ResponseEntity.ok()
				.contentType(MediaType.APPLICATION_JSON)
				.body(writer.finish(completion, generation.usage()));
		}
	}

	@Operation(summary = "Count the tokens of a message's prompt, without running the model",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = @ExampleObject(name = "A tool call", value = TOOL_CALL))))
	@PostMapping(path = "/v1/messages/count_tokens", consumes = MediaType.APPLICATION_JSON_VALUE,
			produces = MediaType.APPLICATION_JSON_VALUE)
	TokenCount countTokens(@Valid @RequestBody MessagesRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange) {
		return new TokenCount(exchange.countTokens(this.service, translate(body)));
	}

	private GenerationRequest translate(MessagesRequest body) {
		return this.translator.translate(body, ContentBlocks.read(body),
				AnthropicTools.select(body.tools(), body.toolChoice()));
	}

	record TokenCount(@JsonProperty("input_tokens") int inputTokens) {
	}

}
