package dev.formwork.web;

import dev.formwork.generation.Completion;
import dev.formwork.support.Internal;
import dev.formwork.support.Texts;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;

/** An error to be sent to the client. An {@link ErrorFormat} gives it its JSON. */
@Internal
public final class ApiException extends RuntimeException {

	private final HttpStatusCode status;

	private final String code;

	private final @Nullable String param;

	private final transient @Nullable Completion partial;

	public ApiException(HttpStatusCode status, String code, @Nullable String param, String message) {
		this(status, code, param, message, null);
	}

	public ApiException(HttpStatusCode status, String code, @Nullable String param, String message,
			@Nullable Completion partial) {
		super(message, null, false, false);
		this.status = status;
		this.code = code;
		this.param = param;
		this.partial = partial;
	}

	/**
	 * A 400 for a field's value.
	 * @param problem follows the field's name in a sentence, as in "must be a string"
	 */
	public static ApiException invalid(String param, String problem) {
		return new ApiException(HttpStatus.BAD_REQUEST, "invalid_value", param, "'" + param + "' " + problem + ".");
	}

	/**
	 * A 400 for a feature that other servers have and this one lacks. Ignoring the field
	 * would mislead the client.
	 */
	public static ApiException unsupported(String param, String message) {
		return new ApiException(HttpStatus.BAD_REQUEST, "unsupported_parameter", param, message);
	}

	/** A 400 for content that a model cannot read. */
	public static ApiException notText(String param, String type) {
		return unsupported(param, "Content of the type " + quote(type)
				+ " is not supported: models here read text only, and no images, audio or files.");
	}

	/** Quotes a client's text, shortened so that an error stays readable. */
	public static String quote(@Nullable Object text) {
		return "'" + Texts.keepChars(String.valueOf(text), 100, "...") + "'";
	}

	public HttpStatusCode status() {
		return this.status;
	}

	/** Names the kind of error for programs, such as {@code invalid_value}. */
	public String code() {
		return this.code;
	}

	/** The request's field that is at fault, if one is. */
	public @Nullable String param() {
		return this.param;
	}

	/** What the model had written when the request failed, if it had begun. */
	public @Nullable Completion partial() {
		return this.partial;
	}

}
