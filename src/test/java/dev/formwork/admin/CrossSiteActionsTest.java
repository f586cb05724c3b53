package dev.formwork.admin;

import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;

import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class CrossSiteActionsTest {

	private final TestServer server = TestServer.scripted();

	private HttpRequest.Builder cancel(String path) {
		return this.server.post(path, HttpRequest.BodyPublishers.ofString("{\"action\": \"cancel\"}"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "https://elsewhere.example", "null", "http://127.0.0.1:1" })
	void aForeignOriginIsRefusedOnEveryRoute(String origin) {
		for (String path : List.of("/actuator/decoding/req_0", "/admin/requests/req_0/cancel",
				"/v1/chat/completions")) {
			this.server.send(cancel(path).header("Origin", origin).header("HX-Request", "true"))
				.error(403, "cross_site_request", null);
		}
		this.server
			.send(HttpRequest.newBuilder(URI.create(this.server.url("/actuator/decoding"))).header("Origin", origin))
			.error(403, "cross_site_request", null);
	}

	@Test
	void onlyTheServersOwnPagesAndScriptsCanAct() {
		try (Held held = Held.start(this.server, Held.order())) {
			String actuator = "/actuator/decoding/" + held.id();
			String button = "/admin/requests/" + held.id() + "/cancel";
			assertThat(this.server.send(cancel(actuator).header("Sec-Fetch-Site", "cross-site")).status())
				.isEqualTo(403);
			assertThat(this.server.send(cancel(actuator).setHeader("Content-Type", "text/plain")).status())
				.isEqualTo(415);
			assertThat(this.server.send(cancel(button)).status()).isEqualTo(403);
			assertThat(this.server.get(button).status()).isEqualTo(405);
			held.awaitRow("/phase", "decoding");
			assertThat(this.server.send(cancel(actuator).header("Origin", this.server.url(""))).status())
				.isEqualTo(200);
			assertThat(held.reply().join().status()).isEqualTo(422);
		}
	}

	@Test
	void aProxysNameIsNotForeign() {
		assertThat(this.server
			.send(cancel("/admin/requests/req_0/cancel").header("HX-Request", "true")
				.header("Origin", "https://proxy.example")
				.header("Sec-Fetch-Site", "same-origin"))
			.status()).isEqualTo(204);
	}

}
