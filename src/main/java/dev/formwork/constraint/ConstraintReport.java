package dev.formwork.constraint;

import java.util.List;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * How enforcement went for one choice.
 *
 * @param valid whether everything that a schema governs is whole and passed the validator
 * @param forcedTokens the tokens that the grammar wrote without asking the model
 * @param fields one for each scalar; null unless the request asks for them
 */
public record ConstraintReport(boolean valid, @JsonProperty("forced_tokens") int forcedTokens,
		List<FallbackEvent> events, @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<FieldReport> fields) {

	/** A report with no fields. */
	public ConstraintReport(boolean valid, int forcedTokens, List<FallbackEvent> events) {
		this(valid, forcedTokens, events, null);
	}

}
