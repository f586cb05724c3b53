package dev.formwork.generation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.Constraints;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.FieldReport;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.confidence.DocumentReview;
import dev.formwork.constraint.confidence.Transcript;
import dev.formwork.generation.FallbackRecorder.Finding;
import tools.jackson.databind.node.StringNode;

/**
 * Applies {@code fields} and {@code min_confidence} to one finished reply: to its answer,
 * or to each call's arguments.
 *
 * @param content without the withheld values
 * @param calls likewise
 * @param withheld an event for each of those
 * @param documents the answer's review, or each call's; empty after {@link #none}
 */
record ReplyReview(String content, List<ToolCall> calls, List<Finding> withheld, List<DocumentReview> documents) {

	/** The most tokens of a reply that is reviewed only for the dashboard. */
	static final int LONGEST_UNASKED = 4096;

	/** Changes nothing. */
	static ReplyReview none(ReplyAssembler reply) {
		return new ReplyReview(reply.content(), reply.calls(), List.of(), List.of());
	}

	List<FieldReport> fields() {
		return this.documents.stream()
			.flatMap((document) -> document.fields().stream())
			.map(DocumentReview.Field::report)
			.toList();
	}

	/**
	 * @param events the reply's fallback events so far
	 * @param overruled the overruled values of this attempt, by call; an answer's are
	 * under -1
	 * @param valid whether the reply passed the validator. If not, nothing is withheld.
	 */
	static ReplyReview of(ReplyAssembler reply, Transcript transcript, OutputPlan plan, List<Message> messages,
			List<FallbackEvent> events, Map<Integer, List<Finding>> overruled, boolean valid) {
		Constraints constraints = plan.spec().constraints();
		String prefill = plan.spec().opening().prefill();
		String content = reply.content();
		List<ToolCall> calls = new ArrayList<>(reply.calls());
		double least = valid ? constraints.minConfidence() : 0;
		List<Finding> withheld = new ArrayList<>();
		List<DocumentReview> documents = new ArrayList<>();
		MessageSources sources = new MessageSources(messages);
		CompiledSchema answer = plan.answer();
		if (calls.isEmpty() && answer != null) {
			DocumentReview document = new DocumentReview(
					plan.isPlainText() ? StringNode.valueOf(prefill + content).toString() : prefill + content, answer,
					-1, transcript, sources,
					Stream
						.concat(events.stream().filter((event) -> event.type() == FallbackEvent.Type.VALUE_FILLED),
								eventsOf(overruled, -1).stream())
						.toList());
			documents.add(document);
			if (!plan.isPlainText()) {
				document.withholdBelow(least, prefill, "").forEach((event) -> withheld.add(new Finding(event, answer)));
				content = document.text().substring(prefill.length());
			}
		}
		for (int index = 0; index < calls.size(); index++) {
			ToolCall call = calls.get(index);
			CompiledSchema schema = plan.tool(call.name());
			DocumentReview document = new DocumentReview(call.arguments(), schema, index, transcript, sources,
					eventsOf(overruled, index));
			documents.add(document);
			document.withholdBelow(least, "", OutputPlan.subject(call.name()))
				.forEach((event) -> withheld.add(new Finding(event, schema)));
			calls.set(index, new ToolCall(call.id(), call.name(), document.text()));
		}
		return new ReplyReview(content, List.copyOf(calls), withheld, documents);
	}

	private static List<FallbackEvent> eventsOf(Map<Integer, List<Finding>> byCall, int call) {
		return byCall.getOrDefault(call, List.of()).stream().map(Finding::event).toList();
	}

}
