package dev.formwork.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.ConstraintReport;
import dev.formwork.generation.Completion;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * What every protocol says of an error, under the key {@code error}.
 *
 * @param text what the model had written: the content, or its last call's arguments
 */
@Internal
public record ErrorDetail(String message, String type, @Nullable String param, String code,
		@JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String text,
		@JsonInclude(JsonInclude.Include.NON_NULL) @JsonProperty("constraint_report") @Nullable ConstraintReport constraintReport) {

	/**
	 * Describes an error for a reply.
	 * @param type the protocol's own word for the kind of error
	 */
	public static ErrorDetail of(ApiException error, String type) {
		Completion partial = error.partial();
		return new ErrorDetail(String.valueOf(error.getMessage()), type, error.param(), error.code(),
				(partial != null) ? textOf(partial) : null, (partial != null) ? partial.report() : null);
	}

	private static String textOf(Completion partial) {
		return partial.calls().isEmpty() ? partial.content() : partial.calls().getLast().arguments();
	}

}
