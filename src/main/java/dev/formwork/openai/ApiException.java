package dev.formwork.openai;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.ConstraintReport;
import dev.formwork.generation.Completion;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;

/** An error in OpenAI's format. */
final class ApiException extends RuntimeException {

	private final HttpStatusCode status;

	private final String code;

	private final @Nullable String param;

	private final transient @Nullable Completion partial;

	ApiException(HttpStatusCode status, String code, @Nullable String param, String message) {
		this(status, code, param, message, null);
	}

	ApiException(HttpStatusCode status, String code, @Nullable String param, String message,
			@Nullable Completion partial) {
		super(message, null, false, false);
		this.status = status;
		this.code = code;
		this.param = param;
		this.partial = partial;
	}

	/**
	 * @param problem follows the parameter's name in a sentence
	 */
	static ApiException invalid(String param, String problem) {
		return new ApiException(HttpStatus.BAD_REQUEST, "invalid_value", param, "'" + param + "' " + problem + ".");
	}

	/** Refuses what other servers offer, since ignoring it would mislead. */
	static ApiException unsupported(String param, String message) {
		return new ApiException(HttpStatus.BAD_REQUEST, "unsupported_parameter", param, message);
	}

	/** Quotes a client's text, shortened so that an error stays readable. */
	static String quote(@Nullable Object text) {
		String whole = String.valueOf(text);
		return "'" + ((whole.length() <= 100) ? whole : whole.substring(0, 100) + "...") + "'";
	}

	ResponseEntity<Body> toResponse() {
		ResponseEntity.BodyBuilder response = ResponseEntity.status(this.status)
			.contentType(MediaType.APPLICATION_JSON);
		if (this.status == HttpStatus.TOO_MANY_REQUESTS || this.status == HttpStatus.SERVICE_UNAVAILABLE) {
			return response.header(HttpHeaders.RETRY_AFTER, "1").body(body());
		}
		return response.header("x-should-retry", "false").body(body());
	}

	Body body() {
		String type = this.status.is5xxServerError() ? "server_error"
				: (this.status == HttpStatus.TOO_MANY_REQUESTS) ? "rate_limit_error" : "invalid_request_error";
		return new Body(new Detail(String.valueOf(getMessage()), type, this.param, this.code, partialText(),
				(this.partial != null) ? this.partial.report() : null));
	}

	private @Nullable String partialText() {
		if (this.partial == null) {
			return null;
		}
		return this.partial.calls().isEmpty() ? this.partial.content() : this.partial.calls().getLast().arguments();
	}

	record Body(Detail error) {
	}

	/**
	 * @param text what the model had written: the content, or its last call's arguments
	 */
	record Detail(String message, String type, @Nullable String param, String code,
			@JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String text,
			@JsonInclude(JsonInclude.Include.NON_NULL) @JsonProperty("constraint_report") @Nullable ConstraintReport constraintReport) {
	}

}
