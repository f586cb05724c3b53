package dev.formwork.openai;

import java.util.Map;

import dev.formwork.support.Internal;
import dev.formwork.web.ApiException;
import dev.formwork.web.ErrorDetail;
import dev.formwork.web.ErrorFormat;

import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Errors have OpenAI's format on every path that no other protocol claims. */
@Component
@Internal
public class OpenAiErrorFormat implements ErrorFormat {

	@Override
	public String path() {
		return "";
	}

	@Override
	public Object body(ApiException error) {
		return bodyOf(error);
	}

	/** The whole body of a reply, or of a stream's event. */
	static Map<String, ErrorDetail> bodyOf(ApiException error) {
		return Map.of("error", detailOf(error));
	}

	public static ErrorDetail detailOf(ApiException error) {
		return ErrorDetail.of(error, error.status().is5xxServerError() ? "server_error"
				: (error.status() == HttpStatus.TOO_MANY_REQUESTS) ? "rate_limit_error" : "invalid_request_error");
	}

	@Override
	public String conversationParam(String requestPath) {
		if (requestPath.startsWith("/v1/completions")) {
			return "prompt";
		}
		return (requestPath.startsWith("/v1/responses") || requestPath.startsWith("/v1/decisions")) ? "input"
				: "messages";
	}

}
