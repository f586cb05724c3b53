package dev.formwork.security;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static dev.formwork.security.GuardedServer.KEY;
import static dev.formwork.security.GuardedServer.OLD_KEY;
import static dev.formwork.security.GuardedServer.PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class ApiKeysTest {

	private final TestServer server = GuardedServer.withBoth();

	@ParameterizedTest
	@ValueSource(strings = { "Bearer " + KEY, "Bearer " + OLD_KEY, "bearer  " + KEY })
	void anyOfTheKeysOpensTheApi(String authorization) {
		Request request = Request.chat(Script.says("Hello"));
		Reply reply = Call.post(request).with("Authorization", authorization).to(this.server);
		assertThat(reply.content()).isEqualTo("Hello");
		assertThat(reply.header("Set-Cookie")).isNull();
		assertThat(Call.post(request.streamed(true)).with("Authorization", authorization).to(this.server).text())
			.endsWith("data: [DONE]\n\n");
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "Bearer", "Bearer ,", KEY, "Bearer " + KEY + "0", "Bearer sk-current",
			"Bearer " + PASSWORD, "Basic " + KEY })
	void nothingElseDoes(String authorization) {
		for (Call call : List.of(Call.get("/v1/models"), Call.get("/v1/models/acme%2Funused"), Call.get("/v1/nothing"),
				Call.post("/v1/chat/completions", "{"), Call.post("/v1/responses", "{}"),
				Call.post("/v1/decisions", "{}"), Call.post("/v1/schemas/check", "{\"schema\": true}"))) {
			Reply reply = call.with("Authorization", authorization).to(this.server);
			assertThat(reply.error(401, "invalid_api_key", null)).doesNotContain("sk-");
			assertThat(reply.header("x-request-id")).startsWith("req_");
			assertThat(reply.header("x-should-retry")).isEqualTo("false");
			assertThat(reply.header("WWW-Authenticate")).startsWith("Bearer");
		}
	}

	@Test
	void theAdminUsesTheApiOnlyFromThePlayground() {
		Reply login = Call.login(PASSWORD, "").to(this.server);
		Call.get("/v1/models").asAdmin().to(this.server).error(401, "invalid_api_key", null);
		Call.get("/v1/models").session(login).to(this.server).error(401, "invalid_api_key", null);
		Call.get("/v1/models").with("HX-Request", "true").to(this.server).error(401, "invalid_api_key", null);
		assertThat(Call.get("/v1/models").session(login).with("HX-Request", "true").to(this.server).status())
			.isEqualTo(200);
		// A key that is sent with the session does not take the session over.
		assertThat(Call.get("/v1/models").session(login).key(KEY).to(this.server).status()).isEqualTo(200);
		assertThat(Call.get("/admin").session(login).to(this.server).status()).isEqualTo(200);
	}

	@Test
	void aRequestWithoutAKeyIsRefusedBeforeItsBodyIsSent() throws IOException {
		try (Socket socket = send("Content-Length: 1000", "")) {
			assertThat(new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine())
				.startsWith("HTTP/1.1 401");
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	@ExtendWith(OutputCaptureExtension.class)
	void aClientThatLeavesIsNoticedAndLeavesNoStackTrace(boolean streamed, CapturedOutput log) throws IOException {
		String body = Request.chat(Script.says("word ".repeat(2000)).slowly(Duration.ofMillis(30)))
			.streamed(streamed)
			.body()
			.toString();
		String id;
		try (Socket _ = send("Authorization: Bearer " + KEY + "\r\nContent-Length: " + body.length(), body)) {
			id = await()
				.until(() -> Call.get("/actuator/decoding").asAdmin().to(this.server).json().at("/requests/0"),
						(row) -> row.path("phase").asString("").equals("decoding"))
				.get("id")
				.asString();
		}
		await().until(() -> Call.get("/actuator/decoding/" + id).asAdmin().to(this.server).json().path("outcome"),
				(outcome) -> outcome.asString("").equals("disconnected"));
		assertThat(Call.post(Request.chat(Script.says("Next"))).key(KEY).to(this.server).content()).isEqualTo("Next");
		assertThat(log.getAll()).doesNotContain("Exception", "\tat ");
	}

	private Socket send(String headers, String body) throws IOException {
		Socket socket = new Socket(InetAddress.getLoopbackAddress(), URI.create(this.server.url("")).getPort());
		socket.setSoTimeout(10_000);
		socket.getOutputStream()
			.write(("POST /v1/chat/completions HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
					+ headers + "\r\n\r\n" + body)
				.getBytes(UTF_8));
		return socket;
	}

	@Test
	void aModelsIdMayBeAnyPath() {
		for (String id : List.of("acme/unused", "acme%2Funused")) {
			assertThat(Call.get("/v1/models/" + id).key(KEY).to(this.server).json().get("id").asString())
				.isEqualTo("acme/unused");
		}
		for (String id : List.of("%2Fsrv%2Fmodel", "/srv/model", "..%2Fmodel", "100%25", "../../actuator/info")) {
			Call.get("/v1/models/" + id).key(KEY).to(this.server).error(404, "model_not_found", "model");
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "/chat/completions", "/v1/nothing", "//v1/models", "/v1//models", "/v1/../admin",
			"/v1/%2e%2e/actuator/info", "/admin;x", "/admin/assets/../requests", "/webjars/..%2F..%2Fapplication.yaml",
			"/actuator/health/readiness/../../info", "/error" })
	void anUnknownOrOddPathLeadsNowhere(String path) {
		assertThat(Call.get(path).key(KEY).to(this.server).error(404, "not_found", null)).contains("under /v1");
	}

	@Test
	void oddHeadersAndMethodsReachTheApi() {
		assertThat(Call.get("/v1/models").key(KEY).with("If-None-Match", "\"€\"").to(this.server).status())
			.isEqualTo(200);
		new Call("PROPFIND", "/v1/models", "").key(KEY).to(this.server).error(405, "method_not_allowed", null);
	}

	@Test
	void thePasswordAloneLeavesTheApiOpenToAnyKeyOrNone() {
		TestServer open = GuardedServer.withPasswordAlone();
		assertThat(Call.get("/v1/models").to(open).status()).isEqualTo(200);
		assertThat(Call.get("/v1/models").key("unused").to(open).status()).isEqualTo(200);
		assertThat(Call.get("/v3/api-docs").to(open).json().propertyNames()).contains("paths")
			.doesNotContain("security");
		Call.get("/admin").to(open).error(401, "login_required", null);
	}

}
