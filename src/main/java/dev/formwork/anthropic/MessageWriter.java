package dev.formwork.anthropic;

import java.util.Locale;
import java.util.function.Consumer;

import dev.formwork.generation.Completion;
import dev.formwork.generation.GenerationEvent;
import dev.formwork.generation.Usage;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/**
 * Builds a message from generation events, and reports each change to a listener as one
 * of the protocol's stream events. The content is a list of blocks, of which only the
 * last is open. A reply that is not streamed is built in the same way, with a listener
 * that does nothing.
 */
final class MessageWriter {

	/** Clients drop a thinking block that has no signature. Nothing here checks one. */
	private static final String SIGNATURE = "unsigned";

	private final MessagesRequest request;

	private final ObjectNode message;

	private final JsonMapper json;

	private final Consumer<ObjectNode> listener;

	private final StringBuilder text = new StringBuilder();

	private @Nullable BlockKind open;

	/**
	 * @param listener must serialize an event before it returns, because the nodes inside
	 * it change later
	 */
	MessageWriter(String id, String model, MessagesRequest request, JsonMapper json, Consumer<ObjectNode> listener) {
		this.request = request;
		this.json = json;
		this.listener = listener;
		this.message = json.createObjectNode()
			.put("id", id)
			.put("type", "message")
			.put("role", "assistant")
			.put("model", model)
			.putNull("stop_reason")
			.putNull("stop_sequence");
		this.message.putArray("content");
	}

	/**
	 * How much of the prompt is cached is known only later, and comes with the last
	 * usage.
	 */
	void begin(int promptTokens) {
		this.message.set("usage", usage(new Usage(promptTokens, 0, 0, 0)));
		this.listener.accept(event("message_start").set("message", this.message));
	}

	void accept(GenerationEvent event) {
		if (this.request.onlyCaches()) {
			return;
		}
		switch (event) {
			case GenerationEvent.Reasoning reasoning ->
				append(BlockKind.THINKING, this.request.showsThinking() ? reasoning.text() : "");
			case GenerationEvent.Content content -> append(BlockKind.TEXT, content.text());
			case GenerationEvent.CallBegun call -> open(BlockKind.TOOL_USE,
					(block) -> block.put("id", call.id()).put("name", call.name()).putObject("input"));
			case GenerationEvent.Arguments arguments -> append(BlockKind.TOOL_USE, arguments.text());
			case GenerationEvent.Finished _ -> {
			}
		}
	}

	ObjectNode finish(Completion completion, Usage usage) {
		close();
		String reason = switch (this.request.onlyCaches() ? Completion.FinishReason.LENGTH
				: completion.finishReason()) {
			case STOP -> (completion.stopString() != null) ? "stop_sequence" : "end_turn";
			case LENGTH -> "max_tokens";
			case TOOL_CALLS -> "tool_use";
		};
		ObjectNode ending = this.json.createObjectNode()
			.put("stop_reason", reason)
			.put("stop_sequence", reason.equals("stop_sequence") ? completion.stopString() : null);
		ObjectNode totals = this.json.createObjectNode().set("usage", usage(usage));
		if (completion.report() != null) {
			totals.putPOJO("constraint_report", completion.report());
		}
		this.listener.accept(event("message_delta").setAll(totals).set("delta", ending));
		this.listener.accept(event("message_stop"));
		return this.message.setAll(ending).setAll(totals);
	}

	/** In this protocol, the input's count leaves out what came from the cache. */
	private ObjectNode usage(Usage usage) {
		ObjectNode counts = this.json.createObjectNode()
			.put("input_tokens", usage.promptTokens() - usage.cachedTokens())
			.put("cache_read_input_tokens", usage.cachedTokens())
			.put("cache_creation_input_tokens", 0)
			.put("output_tokens", this.request.onlyCaches() ? 0 : usage.completionTokens());
		counts.putObject("output_tokens_details").put("thinking_tokens", usage.reasoningTokens());
		return counts;
	}

	private void append(BlockKind kind, String more) {
		if (this.open != kind) {
			open(kind, (block) -> block.put(kind.member, ""));
		}
		if (!more.isEmpty()) {
			this.text.append(more);
			sendDelta(kind.deltaType, kind.member, more);
		}
	}

	private void open(BlockKind kind, Consumer<ObjectNode> members) {
		close();
		ObjectNode block = blocks().addObject().put("type", kind.name().toLowerCase(Locale.ROOT));
		members.accept((kind == BlockKind.THINKING) ? block.put("signature", "") : block);
		this.open = kind;
		this.listener.accept(blockEvent("content_block_start").set("content_block", block));
	}

	private void close() {
		if (this.open == null) {
			return;
		}
		ObjectNode block = (ObjectNode) blocks().get(blocks().size() - 1);
		if (this.open == BlockKind.TOOL_USE) {
			setInput(block, this.text.toString());
		}
		else {
			block.put(this.open.member, this.text.toString());
		}
		if (this.open == BlockKind.THINKING) {
			block.put("signature", SIGNATURE);
			sendDelta("signature_delta", "signature", SIGNATURE);
		}
		this.listener.accept(blockEvent("content_block_stop"));
		this.text.setLength(0);
		this.open = null;
	}

	/**
	 * The input has to be an object, so arguments that the budget cut short stand beside
	 * an empty one.
	 */
	private void setInput(ObjectNode block, String arguments) {
		try {
			if (this.json.readTree(arguments).isObject()) {
				block.putRawValue("input", new RawValue(arguments));
			}
		}
		catch (JacksonException cutShort) {
			block.put("partial_json", arguments);
		}
	}

	private void sendDelta(String type, String member, String value) {
		ObjectNode event = blockEvent("content_block_delta");
		event.putObject("delta").put("type", type).put(member, value);
		this.listener.accept(event);
	}

	private ArrayNode blocks() {
		return this.message.withArray("content");
	}

	private ObjectNode blockEvent(String type) {
		return event(type).put("index", blocks().size() - 1);
	}

	private ObjectNode event(String type) {
		return this.json.createObjectNode().put("type", type);
	}

	private enum BlockKind {

		THINKING("thinking_delta", "thinking"), TEXT("text_delta", "text"),
		TOOL_USE("input_json_delta", "partial_json");

		private final String deltaType;

		/** What its text is called. */
		private final String member;

		BlockKind(String deltaType, String member) {
			this.deltaType = deltaType;
			this.member = member;
		}

	}

}
