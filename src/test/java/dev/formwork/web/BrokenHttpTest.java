package dev.formwork.web;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;

import dev.formwork.testing.Request;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Requests that never reach a controller still get an error in OpenAI's format. */
class BrokenHttpTest {

	private static final String HALF_A_POST = "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\n"
			+ "Content-Type: application/json\r\nContent-Length: 100\r\n\r\n{";

	private static TestServer server;

	@BeforeAll
	static void start() {
		server = TestServer.start(new ScriptedModels(), "server.tomcat.connection-timeout=1s",
				"formwork.limits.waiting-requests=1", "formwork.limits.upload-time=1500ms");
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	private static String error(String request, boolean hangsUp) throws IOException {
		URI address = URI.create(server.url(""));
		try (Socket socket = new Socket(address.getHost(), address.getPort())) {
			socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
			if (hangsUp) {
				socket.shutdownOutput();
			}
			String reply = new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
			assertThat(reply).startsWith("HTTP/1.1 40").contains("Content-Type: application/json");
			JsonNode error = Request.json(reply.substring(reply.indexOf('{'), reply.lastIndexOf('}') + 1)).get("error");
			assertThat(error.propertyNames()).containsExactly("message", "type", "param", "code");
			return error.get("message").asString();
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "/v1/%zz", "/v1/a|b" })
	void aMalformedUrl(String path) throws IOException {
		assertThat(error("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n", false)).contains("URL");
	}

	@Test
	void aBodyThatIsCutOrStallsIsRefused() throws IOException {
		assertThat(error(HALF_A_POST, true)).contains("ended before");
		assertThat(error(HALF_A_POST, false)).contains("did not arrive");
		await().until(() -> server.send(chat(says("Hello"))).status() == 200);
	}

	@Test
	void slowUploadsKeepNobodyOutAndAreEndedAtTheDeadline() throws IOException {
		URI address = URI.create(server.url(""));
		try (Socket one = new Socket(address.getHost(), address.getPort());
				Socket other = new Socket(address.getHost(), address.getPort())) {
			for (Socket slow : List.of(one, other)) {
				slow.getOutputStream().write(HALF_A_POST.getBytes(StandardCharsets.UTF_8));
			}
			await().pollInterval(Duration.ofMillis(100)).until(() -> {
				one.getOutputStream().write(' ');
				assertThat(server.post("/v1/chat/completions", "{}").status()).isEqualTo(400);
				return one.getInputStream().available() > 0;
			});
			one.shutdownOutput();
			assertThat(one.getInputStream().readAllBytes()).asString(StandardCharsets.UTF_8)
				.startsWith("HTTP/1.1 408")
				.contains("request_timeout", "formwork.limits.upload-time");
		}
	}

}
