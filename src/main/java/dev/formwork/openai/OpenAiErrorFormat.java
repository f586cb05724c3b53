package dev.formwork.openai;

import dev.formwork.web.ApiException;
import dev.formwork.web.ErrorFormat;

import org.springframework.stereotype.Component;

/** Errors have OpenAI's format on every path that no other protocol claims. */
@Component
class OpenAiErrorFormat implements ErrorFormat {

	@Override
	public String path() {
		return "";
	}

	@Override
	public Object body(ApiException error) {
		return OpenAiError.of(error).body();
	}

	@Override
	public String conversationParam(String requestPath) {
		return (requestPath.endsWith("/responses") || requestPath.endsWith("/decisions")) ? "input" : "messages";
	}

}
