package dev.formwork.web;

import java.util.List;

import jakarta.servlet.RequestDispatcher;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.mock.web.MockHttpServletRequest;

import static org.assertj.core.api.Assertions.assertThat;

class ErrorRepliesTest {

	private final ApiException error = ApiException.invalid("model", "is required");

	private final ErrorReplies replies = new ErrorReplies(
			List.of(new Named("/v1/messages"), new Named(""), new Named("/v1/messages/batches")));

	@ParameterizedTest
	@CsvSource(textBlock = """
			/v1/messages,              /v1/messages
			/v1/messages/count_tokens, /v1/messages
			/v1/messages/batches/1,    /v1/messages/batches
			/v1/messages2,             ''
			/v1/chat/completions,      ''
			""")
	void theLongestPathThatLeadsToTheRequestGivesTheFormat(String path, String format) {
		MockHttpServletRequest routed = new MockHttpServletRequest("POST", "/context" + path);
		routed.setServletPath(path);
		MockHttpServletRequest forwarded = new MockHttpServletRequest("POST", "/error");
		forwarded.setServletPath("/error");
		forwarded.setAttribute(RequestDispatcher.FORWARD_SERVLET_PATH, path);
		MockHttpServletRequest unrouted = new MockHttpServletRequest("POST", path);
		assertThat(List.of(routed, forwarded, unrouted))
			.allSatisfy((request) -> assertThat(this.replies.reply(this.error, request).getBody()).isEqualTo(format));
	}

	private record Named(String path) implements ErrorFormat {

		@Override
		public Object body(ApiException error) {
			return this.path;
		}

	}

}
