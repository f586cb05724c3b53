package dev.formwork.openai.responses;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

import dev.formwork.generation.Completion;
import dev.formwork.generation.GenerationEvent;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.generation.Usage;
import dev.formwork.openai.CustomInput;
import dev.formwork.openai.Logprob;
import dev.formwork.openai.OpenAiErrorFormat;
import dev.formwork.openai.OpenAiTools;
import dev.formwork.openai.TokenUsage;
import dev.formwork.web.ApiException;
import dev.formwork.web.ErrorDetail;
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

	private final OpenAiTools tools;

	/** Null unless a call to a custom tool is open. */
	private @Nullable CustomInput input;

	private int sequenceNumber;

	private @Nullable OutputItem open;

	/**
	 * @param listener must serialize or copy an event before it returns, because the
	 * nodes inside it change later
	 */
	ResponseWriter(ObjectNode response, OpenAiTools tools, Consumer<ObjectNode> listener) {
		this.tools = tools;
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
			case GenerationEvent.CallBegun call -> openCall(call.id(), this.tools.called(call.name()));
			case GenerationEvent.Arguments arguments -> {
				String text = (this.input != null) ? this.input.append(arguments.text()) : arguments.text();
				if (this.open != null && !text.isEmpty()) {
					append(this.open, text, List.of());
				}
			}
			case GenerationEvent.Finished _ -> {
			}
		}
	}

	/**
	 * @param whenWhole gets the finished response before its last event is sent
	 */
	ObjectNode finish(Completion completion, Usage usage, Consumer<ObjectNode> whenWhole) {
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
		TokenUsage.writeAsInputAndOutput(this.response.putObject("usage"), usage);
		if (completion.report() != null) {
			this.response.putPOJO("constraint_report", completion.report());
		}
		whenWhole.accept(this.response);
		announce("response." + status);
		return this.response;
	}

	void fail(ApiException failure) {
		ErrorDetail error = OpenAiErrorFormat.detailOf(failure);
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

	private void openCall(String id, OpenAiTools.ClientTool tool) {
		ItemKind kind = tool.custom() ? ItemKind.CUSTOM_CALL : ItemKind.CALL;
		this.input = tool.custom() ? new CustomInput() : null;
		open(kind, (item) -> {
			item.put("call_id", id).put("name", tool.name()).put(kind.callMember(), "");
			if (tool.namespace() != null) {
				item.put("namespace", tool.namespace());
			}
		});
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
			.put("id", StoredResponses.itemId(kind.idPrefix, this.response.get("id").stringValue(), index))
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
		if (item.kind().isCall()) {
			item.node().put(item.kind().callMember(), text);
			this.listener.accept(done.put(item.kind().callMember(), text).set("name", item.node().get("name")));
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
		return item.kind().isCall() ? event : event.put("content_index", 0);
	}

	private ObjectNode event(String type) {
		return this.response.objectNode().put("type", type).put("sequence_number", this.sequenceNumber++);
	}

	private enum ItemKind {

		REASONING("reasoning", "rs_", "reasoning_text"), MESSAGE("message", "msg_", "output_text"),
		CALL("function_call", "fc_", "function_call_arguments"),
		CUSTOM_CALL("custom_tool_call", "ctc_", "custom_tool_call_input");

		private final String type;

		private final String idPrefix;

		/** What its text is called in events. */
		private final String part;

		ItemKind(String type, String idPrefix, String part) {
			this.type = type;
			this.idPrefix = idPrefix;
			this.part = part;
		}

		boolean isCall() {
			return this == CALL || this == CUSTOM_CALL;
		}

		/** The member of a call that has its text. */
		String callMember() {
			return (this == CALL) ? "arguments" : "input";
		}

	}

	private record OutputItem(ItemKind kind, int index, ObjectNode node, StringBuilder text,
			List<TokenLogprob> logprobs) {
	}

}
