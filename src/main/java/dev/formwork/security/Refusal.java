package dev.formwork.security;

import java.io.IOException;

import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** An error in the API's format, for what is refused outside the API's controllers. */
public record Refusal(Detail error) {

	public static Refusal of(String code, @Nullable String param, String message) {
		return new Refusal(new Detail(message, "invalid_request_error", param, code));
	}

	static void send(HttpServletResponse response, HttpStatus status, String code, String message) throws IOException {
		response.setStatus(status.value());
		response.setContentType(MediaType.APPLICATION_JSON_VALUE);
		response.setHeader("x-should-retry", "false");
		response.getOutputStream().write(JsonMapper.shared().writeValueAsBytes(of(code, null, message)));
	}

	public record Detail(String message, String type, @Nullable String param, String code) {
	}

}
