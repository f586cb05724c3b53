package dev.formwork.openai.responses;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

import dev.formwork.generation.Completion;
import dev.formwork.generation.GenerationEvent;
import dev.formwork.generation.Ids;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.generation.ToolCall;
import dev.formwork.generation.Usage;
import dev.formwork.openai.Logprob;
import dev.formwork.openai.OpenAiError;
import dev.formwork.web.ApiException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds a response from generation events, and reports each change to a listener as one
 * of the Responses API's stream events.
 * <p>
 * The output is a list of items, of which only the last is open. An event of another
 * kind, or a new call, closes it and opens the next. For example, reasoning followed by
 * "Hi" gives a {@code reasoning} item and a {@code message} item. For the message the
 * listener gets {@code output_item.added}, {@code content_part.added}, {@code
 * output_text.delta}, and then the three matching {@code done} events.
 * <p>
 * A reply that is not streamed is built in the same way, with a listener that does
 * nothing.
 */
final class ResponseWriter {

	private final ObjectNode response;

	private final Consumer<ObjectNode> listener;

	private int sequenceNumber;

	private @Nullable OutputItem open;

	/**
	 * @param listener must serialize or copy an event before it returns, because the
	 * nodes inside it change later
	 */
	ResponseWriter(ObjectNode response, Consumer<ObjectNode> listener) {
		this.response = response;
		this.listener = listener;
	}

	void begin() {
		announce("response.created");
		announce("response.in_progress");
	}

	void accept(GenerationEvent event) {
		switch (event) {
			case GenerationEvent.Reasoning reasoning ->
				append(textItem(ItemKind.REASONING), reasoning.text(), List.of());
			case GenerationEvent.Content content ->
				append(textItem(ItemKind.MESSAGE), content.text(), content.logprobs());
			case GenerationEvent.CallBegun call -> open(ItemKind.CALL,
					(item) -> item.put("call_id", call.id()).put("name", call.name()).put("arguments", ""));
			case GenerationEvent.Arguments arguments -> {
				if (this.open != null) {
					append(this.open, arguments.text(), List.of());
				}
			}
			case GenerationEvent.Finished _ -> {
			}
		}
	}

	/** Takes a whole choice at once, in place of its events. */
	void acceptAll(Completion completion) {
		if (!completion.reasoning().isEmpty()) {
			accept(new GenerationEvent.Reasoning(0, completion.reasoning()));
		}
		if (!completion.content().isEmpty()) {
			accept(new GenerationEvent.Content(0, completion.content(), completion.logprobs()));
		}
		for (ToolCall call : completion.calls()) {
			accept(new GenerationEvent.CallBegun(0, 0, call.id(), call.name()));
			accept(new GenerationEvent.Arguments(0, 0, call.arguments()));
		}
	}

	ObjectNode finish(Completion completion, Usage usage) {
		boolean complete = completion.finishReason() != Completion.FinishReason.LENGTH;
		String status = complete ? "completed" : "incomplete";
		if (complete && completion.content().isEmpty() && completion.calls().isEmpty()) {
			textItem(ItemKind.MESSAGE);
		}
		close(status);
		this.response.put("status", status);
		if (complete) {
			this.response.put("completed_at", Instant.now().getEpochSecond());
		}
		else {
			this.response.putObject("incomplete_details").put("reason", "max_output_tokens");
		}
		ObjectNode counts = this.response.putObject("usage")
			.put("input_tokens", usage.promptTokens())
			.put("output_tokens", usage.completionTokens())
			.put("total_tokens", usage.totalTokens());
		counts.putObject("input_tokens_details")
			.put("cached_tokens", usage.cachedTokens())
			.put("cache_write_tokens", 0);
		counts.putObject("output_tokens_details").put("reasoning_tokens", usage.reasoningTokens());
		if (completion.report() != null) {
			this.response.putPOJO("constraint_report", completion.report());
		}
		announce("response." + status);
		return this.response;
	}

	void fail(ApiException failure) {
		OpenAiError error = OpenAiError.of(failure);
		// The specification has the members at the top, and most clients look in "error".
		this.listener.accept(event("error").put("code", error.code())
			.put("message", error.message())
			.put("param", error.param())
			.putPOJO("error", error));
		this.response.put("status", "failed")
			.putObject("error")
			.put("code", "server_error")
			.put("message", error.message());
		announce("response.failed");
	}

	private OutputItem textItem(ItemKind kind) {
		if (this.open != null && this.open.kind() == kind) {
			return this.open;
		}
		OutputItem item = open(kind, (node) -> {
			if (kind == ItemKind.MESSAGE) {
				node.put("role", "assistant");
			}
			else {
				node.putArray("summary");
			}
			node.putArray("content");
		});
		ObjectNode part = item.node().withArray("content").addObject().put("type", kind.part).put("text", "");
		if (kind == ItemKind.MESSAGE) {
			part.putPOJO("logprobs", Logprob.of(item.logprobs())).putArray("annotations");
		}
		this.listener.accept(event("response.content_part.added", item).set("part", part));
		return item;
	}

	private OutputItem open(ItemKind kind, Consumer<ObjectNode> members) {
		close("completed");
		int index = this.response.withArray("output").size();
		ObjectNode node = this.response.withArray("output")
			.addObject()
			.put("id", Ids.next(kind.idPrefix))
			.put("type", kind.type)
			.put("status", "in_progress");
		members.accept(node);
		this.open = new OutputItem(kind, index, node, new StringBuilder(), new ArrayList<>());
		this.listener.accept(event("response.output_item.added").put("output_index", index).set("item", node));
		return this.open;
	}

	private void append(OutputItem item, String text, List<TokenLogprob> logprobs) {
		item.text().append(text);
		item.logprobs().addAll(logprobs);
		ObjectNode delta = event("response." + item.kind().part + ".delta", item).put("delta", text);
		this.listener
			.accept((item.kind() == ItemKind.MESSAGE) ? delta.putPOJO("logprobs", Logprob.of(logprobs)) : delta);
	}

	private void close(String status) {
		OutputItem item = this.open;
		if (item == null) {
			return;
		}
		this.open = null;
		String text = item.text().toString();
		ObjectNode done = event("response." + item.kind().part + ".done", item);
		if (item.kind() == ItemKind.CALL) {
			item.node().put("arguments", text);
			this.listener.accept(done.put("arguments", text).set("name", item.node().get("name")));
		}
		else {
			ObjectNode part = item.node().withObject("/content/0").put("text", text);
			done.put("text", text);
			this.listener.accept(
					(item.kind() == ItemKind.MESSAGE) ? done.putPOJO("logprobs", Logprob.of(item.logprobs())) : done);
			this.listener.accept(event("response.content_part.done", item).set("part", part));
		}
		item.node().put("status", status);
		this.listener
			.accept(event("response.output_item.done").put("output_index", item.index()).set("item", item.node()));
	}

	private void announce(String type) {
		this.listener.accept(event(type).set("response", this.response));
	}

	private ObjectNode event(String type, OutputItem item) {
		ObjectNode event = event(type).put("output_index", item.index()).set("item_id", item.node().get("id"));
		return (item.kind() == ItemKind.CALL) ? event : event.put("content_index", 0);
	}

	private ObjectNode event(String type) {
		return this.response.objectNode().put("type", type).put("sequence_number", this.sequenceNumber++);
	}

	private enum ItemKind {

		REASONING("reasoning", "rs_", "reasoning_text"), MESSAGE("message", "msg_", "output_text"),
		CALL("function_call", "fc_", "function_call_arguments");

		private final String type;

		private final String idPrefix;

		/** What its text is called in events. */
		private final String part;

		ItemKind(String type, String idPrefix, String part) {
			this.type = type;
			this.idPrefix = idPrefix;
			this.part = part;
		}

	}

	private record OutputItem(ItemKind kind, int index, ObjectNode node, StringBuilder text,
			List<TokenLogprob> logprobs) {
	}

}
