package dev.formwork.anthropic;

import dev.formwork.web.ApiException;
import dev.formwork.web.ErrorDetail;
import dev.formwork.web.ErrorFormat;

import org.springframework.stereotype.Component;

/**
 * Writes errors as Anthropic does. The further members are those of every other route's
 * errors.
 */
@Component
class AnthropicErrorFormat implements ErrorFormat {

	@Override
	public String path() {
		return "/v1/messages";
	}

	@Override
	public Object body(ApiException error) {
		String type = switch (error.status().value()) {
			case 401 -> "authentication_error";
			case 403 -> "permission_error";
			case 404 -> "not_found_error";
			case 408 -> "timeout_error";
			case 413 -> "request_too_large";
			case 429 -> "rate_limit_error";
			case 503 -> "overloaded_error";
			default -> error.status().is5xxServerError() ? "api_error" : "invalid_request_error";
		};
		return new Body("error", ErrorDetail.of(error, type));
	}

	record Body(String type, ErrorDetail error) {
	}

}
