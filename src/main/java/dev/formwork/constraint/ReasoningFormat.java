package dev.formwork.constraint;

import java.util.Arrays;
import java.util.Optional;

/** The markers around a model's reasoning. */
enum ReasoningFormat {

	CHANNEL("<|channel>", "thought", "<channel|>"), THINK("<think>", "", "</think>"),
	MISTRAL("[THINK]", "", "[/THINK]");

	final String open;

	/** Follows the opening marker, and is no part of the reasoning. */
	final String label;

	final String close;

	ReasoningFormat(String open, String label, String close) {
		this.open = open;
		this.label = label;
		this.close = close;
	}

	static Optional<ReasoningFormat> of(String template) {
		return Arrays.stream(values())
			.filter((format) -> template.contains(format.open) || template.contains(format.close))
			.findFirst();
	}

}
