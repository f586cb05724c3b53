package dev.formwork.constraint;

import java.util.List;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * How enforcement went for one choice.
 *
 * @param valid whether everything that a schema governs is whole and passed the validator
 * @param forcedTokens the tokens that the grammar wrote without asking the model
 */
public record ConstraintReport(boolean valid, @JsonProperty("forced_tokens") int forcedTokens,
		List<FallbackEvent> events) {
}
