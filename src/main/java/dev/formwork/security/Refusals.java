package dev.formwork.security;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.ErrorResponseException;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Answers a request that a filter turns away, in the error format of the protocol that it
 * is for.
 */
final class Refusals {

	private final HandlerExceptionResolver errors;

	Refusals(HandlerExceptionResolver errors) {
		this.errors = errors;
	}

	void send(HttpServletRequest request, HttpServletResponse response, HttpStatus status, String code,
			String message) {
		ProblemDetail problem = ProblemDetail.forStatusAndDetail(status, message);
		problem.setProperty("code", code);
		this.errors.resolveException(request, response, null, new ErrorResponseException(status, problem, null));
	}

	void noSuchRoute(HttpServletRequest request, HttpServletResponse response) {
		this.errors.resolveException(request, response, null, new ErrorResponseException(HttpStatus.NOT_FOUND));
	}

}
