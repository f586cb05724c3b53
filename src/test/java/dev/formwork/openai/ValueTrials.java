package dev.formwork.openai;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;

/**
 * Has a scripted model write one object in every way that a client can ask for it: as an
 * answer and as a tool's arguments, blocking and streamed.
 */
final class ValueTrials {

	private ValueTrials() {
	}

	/** A schema whose one required member is {@code v}. */
	static String member(String schema) {
		return "{\"type\": \"object\", \"required\": [\"v\"], \"properties\": {\"v\": " + schema + "}}";
	}

	static List<Reply> replies(String prompt, String writes, String schema) {
		return replies(prompt, writes, schema, Script.NOISE, UnaryOperator.identity());
	}

	/**
	 * @param habit what else the model ranks, beside the text that it writes
	 */
	static List<Reply> replies(String prompt, String writes, String schema, Script habit,
			UnaryOperator<Request> options) {
		List<Reply> replies = new ArrayList<>();
		for (boolean streamed : List.of(false, true)) {
			Request answer = chat(Run.of(says(writes).then(habit)).tag() + "\n" + prompt).schema(schema);
			Request call = chat(Run
				.of(says("<tool_call>\n{\"name\": \"save\", \"arguments\": " + writes + "}\n</tool_call>").then(habit))
				.tag() + "\n" + prompt).model("hermes")
				.tool("save", schema)
				.with("tool_choice", "required")
				.with("parallel_tool_calls", false);
			for (Request request : List.of(answer, call)) {
				replies
					.add(TestServer.scripted().send(options.apply(request.with("max_tokens", 300)).streamed(streamed)));
			}
		}
		return replies;
	}

	/** The answer, or the call's arguments. */
	static String document(Reply reply) {
		return reply.calls().isEmpty() ? reply.content() : reply.calls().getFirst().substring("save ".length());
	}

}
