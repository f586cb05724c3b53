package dev.formwork.openai.responses;

import java.util.List;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.Completion;
import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationRequest;
import dev.formwork.generation.GenerationService;
import dev.formwork.openai.OpenAiTools;
import dev.formwork.protocol.RequestTranslator;
import dev.formwork.security.DataOwner;
import dev.formwork.store.JsonStore;
import dev.formwork.store.StoreProperties;
import dev.formwork.web.EventStream;
import dev.formwork.web.EventStreams;
import dev.formwork.web.Exchange;
import dev.formwork.web.JsonFields;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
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

	private final JsonStore store;

	private final boolean stores;

	ResponsesController(RequestTranslator translator, GenerationService service, EventStreams streams, JsonStore store,
			StoreProperties properties) {
		this.translator = translator;
		this.service = service;
		this.streams = streams;
		this.store = store;
		this.stores = properties.store();
	}

	@Operation(summary = "Create a response, which later ones can go on from",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = @ExampleObject(name = "Extraction", value = EXAMPLE))))
	@PostMapping(path = "/v1/responses", consumes = MediaType.APPLICATION_JSON_VALUE)
	@Nullable ResponseEntity<JsonNode> respond(@Valid @RequestBody ResponsesRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange, HttpServletRequest http) {
		Reading reading = read(body, exchange, http);
		String id = exchange.replyId(StoredResponses.PREFIX);
		try (ResponseRecord record = new ResponseRecord(reading.stored(), id, reading.items(),
				this.stores && body.allowsStoring(), JsonFields.isTrue(body.store()));
				Generation generation = exchange.start(this.service, reading.request())) {
			ObjectNode response = ResponseEcho.of(id, generation.model(), body, generation.sampling(),
					record.isBegun());
			if (reading.request().streamed()) {
				EventStream stream = this.streams.open(exchange);
				ResponseWriter writer = new ResponseWriter(response, reading.tools(),
						(event) -> stream.send(event.get("type").asString(), event));
				writer.begin();
				stream.relay(generation, writer::accept,
						() -> writer.finish(generation.completions().getFirst(), generation.usage(), record::finish),
						writer::fail);
				return null;
			}
			exchange.await(generation);
			Completion completion = generation.completions().getFirst();
			ResponseWriter writer = new ResponseWriter(response, reading.tools(), (_) -> {
			});
			completion.replay(0, writer::accept);
			return ResponseEntity.ok()
				.contentType(MediaType.APPLICATION_JSON)
				.body(writer.finish(completion, generation.usage(), record::finish));
		}
	}

	@Operation(summary = "Count the tokens of a response's prompt, without running the model",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = @ExampleObject(name = "Extraction", value = EXAMPLE))))
	@PostMapping(path = "/v1/responses/input_tokens", consumes = MediaType.APPLICATION_JSON_VALUE,
			produces = MediaType.APPLICATION_JSON_VALUE)
	InputTokens countTokens(@Valid @RequestBody ResponsesRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange, HttpServletRequest http) {
		return new InputTokens("response.input_tokens",
				exchange.countTokens(this.service, read(body, exchange, http).request()));
	}

	private Reading read(ResponsesRequest body, Exchange exchange, HttpServletRequest http) {
		body.refuseWhatIsNotOffered();
		StoredResponses stored = new StoredResponses(this.store, DataOwner.of(http), exchange::admit);
		OpenAiTools tools = new OpenAiTools(body.tools());
		InputItems input = new InputItems(body, stored, tools);
		return new Reading(this.translator.translate(body, body.toInput(input.messages()),
				tools.select(body.toolChoice(), body.parallelToolCalls())), tools, input.items(), stored);
	}

	/** A request, with all that it refers to looked up. */
	private record Reading(GenerationRequest request, OpenAiTools tools, List<JsonNode> items, StoredResponses stored) {
	}

	record InputTokens(String object, @JsonProperty("input_tokens") int inputTokens) {
	}

}
