package dev.formwork.web;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.constraint.SchemaRefusedException;
import dev.formwork.generation.GenerationException;
import dev.formwork.schema.SchemaException;
import dev.formwork.support.Patience.ClientGoneException;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.validation.FieldError;
import org.springframework.web.ErrorResponse;
import org.springframework.web.HttpMediaTypeNotSupportedException;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.util.DisconnectedClientHelper;

/**
 * Turns whatever a controller or a filter throws into an {@link ApiException}, and
 * answers with it.
 */
@RestControllerAdvice
class ApiErrors {

	private static final Logger logger = LoggerFactory.getLogger(ApiErrors.class);

	private final ErrorReplies replies;

	private final ObjectProvider<RequestMappingHandlerMapping> routes;

	ApiErrors(ErrorReplies replies,
			@Qualifier("requestMappingHandlerMapping") ObjectProvider<RequestMappingHandlerMapping> routes) {
		this.replies = replies;
		this.routes = routes;
	}

	@ExceptionHandler
	@Nullable ResponseEntity<Object> handle(Exception failure, HttpServletRequest request) {
		if (failure instanceof ClientGoneException || DisconnectedClientHelper.isClientDisconnectedException(failure)) {
			return null;
		}
		if (failure instanceof ErrorResponse response && !(failure instanceof MethodArgumentNotValidException)) {
			ResponseEntity<Object> reply = this.replies.reply(describe(response, request), request);
			return ResponseEntity.status(reply.getStatusCode())
				.headers(response.getHeaders())
				.headers(reply.getHeaders())
				.body(reply.getBody());
		}
		if (failure instanceof GenerationException refusal) {
			return this.replies.reply(describe(refusal, this.replies.conversationParam(request)), request);
		}
		if (failure instanceof HttpMessageNotReadableException unreadable) {
			return this.replies.reply(UnreadableBody.describe(unreadable, BufferedRequest.bodyOf(request)), request);
		}
		return this.replies.reply(translate(failure), request);
	}

	static ApiException translate(Exception failure) {
		return switch (failure) {
			case ApiException ex -> ex;
			case GenerationException ex -> describe(ex, null);
			case SchemaRefusedException ex -> refused(ex.code(), ex.param(), ex);
			case SchemaException ex -> refused(ex.kind().code(), "schema", ex);
			case GrammarException ex -> refused(ex.kind().code(), "grammar", ex);
			case MethodArgumentNotValidException ex -> describe(ex);
			default -> {
				logger.error("A request failed unexpectedly", failure);
				yield new ApiException(HttpStatus.INTERNAL_SERVER_ERROR, "internal_error", null,
						"The server failed. Its log has the cause.");
			}
		};
	}

	private static ApiException refused(String code, String param, Exception refusal) {
		return new ApiException(HttpStatus.BAD_REQUEST, code, param, String.valueOf(refusal.getMessage()));
	}

	/**
	 * @param conversationParam what the route calls its messages
	 */
	private static ApiException describe(GenerationException failure, @Nullable String conversationParam) {
		HttpStatus status = switch (failure.kind()) {
			case INVALID_MESSAGES, INVALID_LOGIT_BIAS, CONTEXT_LENGTH_EXCEEDED -> HttpStatus.BAD_REQUEST;
			case MODEL_NOT_FOUND -> HttpStatus.NOT_FOUND;
			case OUTPUT_INVALID, VALUE_OVERRULED, REQUEST_CANCELLED -> HttpStatus.UNPROCESSABLE_CONTENT;
			case REQUEST_TIMEOUT -> HttpStatus.REQUEST_TIMEOUT;
			case QUEUE_FULL -> HttpStatus.TOO_MANY_REQUESTS;
			case ENGINE_FAULT, MODEL_UNUSABLE -> HttpStatus.INTERNAL_SERVER_ERROR;
			case MODEL_UNAVAILABLE, SERVER_STOPPING -> HttpStatus.SERVICE_UNAVAILABLE;
		};
		String param = switch (failure.kind()) {
			case INVALID_MESSAGES, CONTEXT_LENGTH_EXCEEDED -> conversationParam;
			case INVALID_LOGIT_BIAS -> "logit_bias";
			case MODEL_NOT_FOUND -> "model";
			default -> null;
		};
		return new ApiException(status, failure.kind().code(), param, String.valueOf(failure.getMessage()),
				failure.partial());
	}

	private static ApiException describe(MethodArgumentNotValidException failure) {
		FieldError first = failure.getFieldErrors().getFirst();
		return ApiException.invalid(first.getField().replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT),
				String.valueOf(first.getDefaultMessage()));
	}

	private ApiException describe(ErrorResponse failure, HttpServletRequest request) {
		Map<String, Object> properties = failure.getBody().getProperties();
		if (properties != null && properties.get("code") instanceof String code) {
			return new ApiException(failure.getStatusCode(), code, null, String.valueOf(failure.getBody().getDetail()));
		}
		if (failure instanceof HttpMediaTypeNotSupportedException) {
			return describe(failure.getStatusCode(),
					"Send the body as JSON, with 'Content-Type: application/json' and no charset but a standard one.");
		}
		if (failure.getStatusCode() == HttpStatus.NOT_FOUND) {
			return describe(failure.getStatusCode(), "There is no route for %s %s. The API is under /v1, and has: %s."
				.formatted(request.getMethod(), ApiException.quote(request.getRequestURI()), apiRoutes()));
		}
		return describe(failure.getStatusCode(), failure.getBody().getDetail());
	}

	private String apiRoutes() {
		List<String> routes = new ArrayList<>();
		for (RequestMappingInfo route : this.routes.getObject().getHandlerMethods().keySet()) {
			route.getPatternValues()
				.stream()
				.filter((path) -> path.startsWith("/v1/"))
				.forEach((path) -> route.getMethodsCondition()
					.getMethods()
					.forEach((method) -> routes.add(method + " " + path.replace("*", ""))));
		}
		routes.sort(Comparator.comparing((String route) -> route.substring(route.indexOf('/')))
			.thenComparing(Comparator.naturalOrder()));
		return String.join(", ", routes);
	}

	/**
	 * An error of which only the status is known. Its code is the name of that status.
	 */
	static ApiException describe(HttpStatusCode code, @Nullable String message) {
		HttpStatus status = Objects.requireNonNullElse(HttpStatus.resolve(code.value()),
				HttpStatus.INTERNAL_SERVER_ERROR);
		return new ApiException(status, status.name().toLowerCase(Locale.ROOT), null,
				Objects.requireNonNullElse(message, status.getReasonPhrase() + "."));
	}

}
