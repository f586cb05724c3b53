package dev.formwork.web;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;

import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Writes an error in the {@link ErrorFormat} of the protocol that a request is for. */
@Component
class ErrorReplies {

	private final List<ErrorFormat> formats;

	ErrorReplies(List<ErrorFormat> formats) {
		this.formats = formats;
	}

	ResponseEntity<Object> reply(ApiException error, HttpServletRequest request) {
		// For the history of refusals.
		request.setAttribute(RequestDispatcher.ERROR_MESSAGE, error.getMessage());
		HttpStatusCode status = error.status();
		ResponseEntity.BodyBuilder reply = ResponseEntity.status(status).contentType(MediaType.APPLICATION_JSON);
		if (status == HttpStatus.TOO_MANY_REQUESTS || status == HttpStatus.SERVICE_UNAVAILABLE) {
			reply.header(HttpHeaders.RETRY_AFTER, "1");
		}
		else {
			reply.header("x-should-retry", "false");
		}
		return reply.body(body(error, request));
	}

	Object body(ApiException error, HttpServletRequest request) {
		return formatFor(path(request)).body(error);
	}

	String conversationParam(HttpServletRequest request) {
		String path = path(request);
		return formatFor(path).conversationParam(path);
	}

	private ErrorFormat formatFor(String path) {
		return this.formats.stream()
			.filter((format) -> format.path().isEmpty() || (path + "/").startsWith(format.path() + "/"))
			.max(Comparator.comparingInt((format) -> format.path().length()))
			.orElseThrow();
	}

	/**
	 * The path that the client asked for. A request that was forwarded to {@code /error}
	 * keeps it in an attribute. One that Tomcat could not route has only its raw URI, and
	 * one that it could not parse may lack that too.
	 */
	private static String path(HttpServletRequest request) {
		if (request.getAttribute(RequestDispatcher.FORWARD_SERVLET_PATH) instanceof String original) {
			return original;
		}
		String routed = request.getServletPath();
		return StringUtils.hasLength(routed) ? routed : Objects.requireNonNullElse(request.getRequestURI(), "");
	}

}
