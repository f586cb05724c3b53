package dev.formwork.text;

import java.util.function.Predicate;
import java.util.function.UnaryOperator;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** What a {@code tokenizer.json} does to text before it looks up tokens. */
record Pipeline(JsonNode normalizer, JsonNode preTokenizer) {

	static Pipeline of(JsonNode tokenizer) {
		return new Pipeline(tokenizer.optional("normalizer").orElse(NullNode.instance),
				tokenizer.optional("pre_tokenizer").orElse(NullNode.instance));
	}

	/** This pipeline without the steps that do not apply in a place. */
	Pipeline at(PiecePosition place) {
		return switch (place) {
			case PROMPT_START -> this;
			case AFTER_ADDED_TOKEN -> new Pipeline(this.normalizer, edit(this.preTokenizer,
					(step) -> step.path("prepend_scheme").asString("").equals("first") ? withoutSpace(step) : step));
			case MID_PIECE -> withoutPrefix((step) -> !step.path("type").asString("").equals("Prepend"));
			case OUTPUT -> withoutPrefix(Pipeline::writesSpaceSigns);
		};
	}

	private Pipeline withoutPrefix(Predicate<JsonNode> normalizerStays) {
		return new Pipeline(edit(this.normalizer, (step) -> normalizerStays.test(step) ? step : NullNode.instance),
				edit(this.preTokenizer, Pipeline::withoutSpace));
	}

	private static boolean writesSpaceSigns(JsonNode step) {
		return step.path("pattern").path("String").asString("").equals(" ")
				&& step.path("content").asString("").equals(String.valueOf(TokenSpelling.SPACE_SIGN));
	}

	private static JsonNode withoutSpace(JsonNode step) {
		ObjectNode copy = (ObjectNode) step.deepCopy();
		if (copy.has("add_prefix_space")) {
			copy.put("add_prefix_space", false);
		}
		if (copy.path("type").asString("").equals("Metaspace")) {
			copy.put("prepend_scheme", "never");
		}
		return copy;
	}

	/** Applies a change to each step, inside sequences too. JSON null drops the step. */
	private static JsonNode edit(JsonNode step, UnaryOperator<JsonNode> change) {
		if (!step.isObject()) {
			return step;
		}
		if (!step.path("type").asString("").equals("Sequence")) {
			return change.apply(step);
		}
		String member = step.has("normalizers") ? "normalizers" : "pretokenizers";
		ObjectNode copy = (ObjectNode) step.deepCopy();
		ArrayNode steps = copy.putArray(member);
		step.path(member)
			.valueStream()
			.map((each) -> edit(each, change))
			.filter(JsonNode::isObject)
			.forEach(steps::add);
		return copy;
	}

}
