package dev.formwork.web;

import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;

import dev.formwork.support.JsonErrors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.exc.MismatchedInputException;

import org.springframework.http.HttpStatus;
import org.springframework.http.converter.HttpMessageNotReadableException;

/** Explains why a body cannot be read, in terms of JSON and not of Java classes. */
final class UnreadableBody {

	private UnreadableBody() {
	}

	static ApiException describe(HttpMessageNotReadableException failure, byte[] body) {
		if (failure.getMostSpecificCause() instanceof ApiException refusal) {
			return refusal;
		}
		if (!(failure.getCause() instanceof JacksonException cause)) {
			return malformed("The body must be a JSON object.");
		}
		String param = param(cause);
		if (cause instanceof StreamConstraintsException) {
			boolean inSchema = param.contains("schema") || param.endsWith("parameters") || param.endsWith("json");
			return new ApiException(HttpStatus.BAD_REQUEST, inSchema ? "schema_too_complex" : "invalid_json",
					param.isEmpty() ? null : param,
					"The body is too complex: " + cause.getOriginalMessage().replaceAll(", from `.*`", "") + ".");
		}
		if (cause instanceof MismatchedInputException mismatch) {
			return param.isEmpty() ? malformed(
					"The body must be one JSON object, and stops being one" + JsonErrors.where(cause, body) + ".")
					: ApiException.invalid(param, "must be " + describe(mismatch.getTargetType()));
		}
		if (cause instanceof InputCoercionException && !param.isEmpty()) {
			return ApiException.invalid(param, "is out of range");
		}
		return malformed("The body is not valid JSON" + JsonErrors.where(cause, body) + JsonErrors.why(cause));
	}

	private static ApiException malformed(String message) {
		return new ApiException(HttpStatus.BAD_REQUEST, "invalid_json", null, message);
	}

	private static String param(JacksonException failure) {
		String path = failure.getPath()
			.stream()
			.map((step) -> (step.getPropertyName() != null) ? "." + step.getPropertyName()
					: "[" + step.getIndex() + "]")
			.collect(Collectors.joining());
		return path.startsWith(".") ? path.substring(1) : path;
	}

	private static String describe(@Nullable Class<?> type) {
		if (type == null) {
			return "of another type";
		}
		if (type.isEnum()) {
			return Arrays.stream(type.getEnumConstants())
				.map((constant) -> constant.toString().toLowerCase(Locale.ROOT))
				.collect(Collectors.joining(", ", "one of: ", ""));
		}
		if (type == Integer.class || type == Long.class || type == int.class || type == long.class) {
			return "an integer";
		}
		if (Number.class.isAssignableFrom(type)) {
			return "a number";
		}
		if (type == Boolean.class) {
			return "true or false";
		}
		return (type == String.class) ? "a string" : Collection.class.isAssignableFrom(type) ? "an array" : "an object";
	}

}
