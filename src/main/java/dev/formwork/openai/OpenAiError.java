package dev.formwork.openai;

import java.util.Map;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.ConstraintReport;
import dev.formwork.generation.Completion;
import dev.formwork.support.Internal;
import dev.formwork.web.ApiException;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpStatus;

/**
 * An error as OpenAI writes it, under the key {@code error}.
 *
 * @param text what the model had written: the content, or its last call's arguments
 */
@Internal
public record OpenAiError(String message, String type, @Nullable String param, String code,
		@JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String text,
		@JsonInclude(JsonInclude.Include.NON_NULL) @JsonProperty("constraint_report") @Nullable ConstraintReport constraintReport) {

	public static OpenAiError of(ApiException error) {
		String type = error.status().is5xxServerError() ? "server_error"
				: (error.status() == HttpStatus.TOO_MANY_REQUESTS) ? "rate_limit_error" : "invalid_request_error";
		Completion partial = error.partial();
		return new OpenAiError(String.valueOf(error.getMessage()), type, error.param(), error.code(),
				(partial != null) ? textOf(partial) : null, (partial != null) ? partial.report() : null);
	}

	private static String textOf(Completion partial) {
		return partial.calls().isEmpty() ? partial.content() : partial.calls().getLast().arguments();
	}

	/** The whole body of a reply, or of a stream's event. */
	public Map<String, OpenAiError> body() {
		return Map.of("error", this);
	}

}
