package dev.formwork.openai.chat;

import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationRequest;
import dev.formwork.generation.GenerationService;
import dev.formwork.openai.OpenAiTools;
import dev.formwork.protocol.RequestTranslator;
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

@Tag(name = "Chat")
@RestController
class ChatController {

	private final RequestTranslator translator;

	private final GenerationService service;

	private final EventStreams streams;

	ChatController(RequestTranslator translator, GenerationService service, EventStreams streams) {
		this.translator = translator;
		this.service = service;
		this.streams = streams;
	}

	@Operation(summary = "Continue a conversation with text, a JSON document or tool calls",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(content = @Content(
					examples = { @ExampleObject(name = "Extraction", value = ChatExamples.EXTRACTION),
							@ExampleObject(name = "A union", value = ChatExamples.UNION),
							@ExampleObject(name = "Recursion", value = ChatExamples.RECURSION),
							@ExampleObject(name = "A tool call", value = ChatExamples.TOOL_CALL),
							@ExampleObject(name = "A grammar", value = ChatExamples.GRAMMAR) })))
	@PostMapping(path = "/v1/chat/completions", consumes = MediaType.APPLICATION_JSON_VALUE)
	@Nullable ResponseEntity<ChatCompletion> complete(@Valid @RequestBody ChatRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange) {
		body.refuseWhatIsNotOffered();
		OpenAiTools tools = new OpenAiTools(body.tools());
		GenerationRequest request = this.translator.translate(body, body.input(),
				tools.select(body.toolChoice(), body.parallelToolCalls()));
		String id = exchange.replyId("chatcmpl-");
		try (Generation generation = exchange.start(this.service, request)) {
			if (request.streamed()) {
				new ChatStream(this.streams.open(exchange), id, generation, tools).run(request.choices(),
						body.streamsUsage());
				return null;
			}
			exchange.await(generation);
			return ResponseEntity.ok()
				.contentType(MediaType.APPLICATION_JSON)
				.body(ChatCompletion.of(id, generation, tools, Boolean.TRUE.equals(body.logprobs())));
		}
	}

}
