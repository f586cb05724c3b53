package dev.formwork.constraint;

import java.util.Arrays;
import java.util.Optional;

import dev.formwork.support.Internal;
import dev.formwork.text.Tokenizer;

/** The markers around a model's reasoning. */
@Internal
public enum ReasoningFormat {

	CHANNEL("<|channel>", "thought", "<channel|>"), THINK("<think>", "", "</think>"),
	MISTRAL("[THINK]", "", "[/THINK]");

	public final String open;

	/** Follows the opening marker, and is no part of the reasoning. */
	public final String label;

	public final String close;

	ReasoningFormat(String open, String label, String close) {
		this.open = open;
		this.label = label;
		this.close = close;
	}

	public static Optional<ReasoningFormat> of(String template, Tokenizer tokenizer) {
		// Some templates never mention the markers that their model writes.
		return Arrays.stream(values())
			.filter((format) -> template.contains(format.open) || template.contains(format.close))
			.findFirst()
			.or(() -> tokenizer.addedToken(THINK.close).isPresent() ? Optional.of(THINK) : Optional.empty());
	}

}
