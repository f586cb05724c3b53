package dev.formwork.security;

import java.util.List;

import dev.formwork.testing.Reply;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.security.GuardedServer.INVITED;
import static dev.formwork.security.GuardedServer.KEY;
import static org.assertj.core.api.Assertions.assertThat;

/** What another site's page can get a browser to send. */
class OtherSitesTest {

	private static final List<String> ROUTES = List.of("/v1/models", "/admin", "/actuator/decoding",
			"/actuator/health/readiness", "/v3/api-docs");

	private final TestServer open = TestServer.scripted();

	@ParameterizedTest
	@ValueSource(strings = { "rebound.example:8080", "localhost.rebound.example", "127.0.0.1.rebound.example",
			"notlocalhost" })
	void aReboundNameIsRefusedThoughItLooksLikeTheSameOrigin(String host) {
		for (String path : ROUTES) {
			assertThat(Call.get(path)
				.with("Host", host)
				.with("Origin", "http://" + host)
				.with("Sec-Fetch-Site", "same-origin")
				.to(this.open)
				.error(403, "host_not_allowed", null)).contains("formwork.security.allowed-hosts");
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "localhost", "LocalHost.:9", "app.localhost:8080", "[::1]:8080", "10.1.2.3:8080" })
	void localhostAndAddressesCannotBeRebound(String host) {
		for (String path : ROUTES) {
			assertThat(Call.get(path).with("Host", host).to(this.open).status()).as(path).isEqualTo(200);
		}
	}

	@Test
	void onlyRoutesWithoutASecretCheckTheName() {
		String name = "unlisted.example";
		assertThat(Call.get("/v1/models").key(KEY).with("Host", name).to(GuardedServer.withKeysAlone()).status())
			.isEqualTo(200);
		Call.get("/admin").with("Host", name).to(GuardedServer.withKeysAlone()).error(403, "host_not_allowed", null);
		assertThat(Call.get("/admin").asAdmin().with("Host", name).to(GuardedServer.withPasswordAlone()).status())
			.isEqualTo(200);
		Call.get("/v1/models")
			.with("Host", name)
			.to(GuardedServer.withPasswordAlone())
			.error(403, "host_not_allowed", null);
	}

	@Test
	void aProxysNameCanBeAllowedButNotClaimed() {
		TestServer server = GuardedServer.withKeysAlone();
		for (String host : List.of("llm.example:443", "a.b.corp.example")) {
			assertThat(Call.get("/admin").with("Host", host).to(server).status()).isEqualTo(200);
		}
		for (String host : List.of("a.llm.example", "evilcorp.example")) {
			Call.get("/admin")
				.with("Host", host)
				.with("X-Forwarded-Host", "localhost")
				.to(server)
				.error(403, "host_not_allowed", null);
		}
	}

	@Test
	void anotherSiteMayLinkToAPageButNotLoadOrFrameIt() {
		Call call = Call.get("/admin").with("Sec-Fetch-Site", "cross-site");
		call.with("Sec-Fetch-Mode", "no-cors").to(this.open).error(403, "cross_site_request", null);
		Reply page = call.with("Sec-Fetch-Mode", "navigate").to(this.open);
		assertThat(page.status()).isEqualTo(200);
		assertThat(page.header("Content-Security-Policy")).contains("frame-ancestors 'none'");
		assertThat(Call.get("/swagger-ui/index.html").to(this.open).header("X-Frame-Options")).isEqualTo("DENY");
	}

	@Test
	void corsIsOffButForTheApiAndTheOriginsThatAreNamed() {
		TestServer guarded = GuardedServer.withBoth();
		for (Reply refused : List.of(preflight("/v1/chat/completions", INVITED).to(this.open),
				preflight("/v1/chat/completions", INVITED + ":8443").to(guarded),
				preflight("/actuator/decoding", INVITED).to(guarded),
				Call.get("/v1/models").key(KEY).with("Origin", "null").to(guarded),
				Call.get("/actuator/decoding").asAdmin().with("Origin", INVITED).to(guarded))) {
			refused.error(403, "cross_site_request", null);
			assertThat(refused.header("Access-Control-Allow-Origin")).isNull();
		}
		Reply preflight = preflight("/v1/chat/completions", INVITED).to(guarded);
		assertThat(preflight.header("Access-Control-Allow-Headers")).isEqualTo("authorization, x-stainless-os");
		List<Reply> replies = List.of(preflight, Call.get("/v1/models").key(KEY).with("Origin", INVITED).to(guarded),
				Call.get("/v1/models").with("Origin", INVITED).to(guarded));
		assertThat(replies).extracting(Reply::status).containsExactly(200, 200, 401);
		assertThat(replies).allSatisfy((reply) -> {
			assertThat(reply.header("Access-Control-Allow-Origin")).isEqualTo(INVITED);
			assertThat(reply.header("Access-Control-Expose-Headers")).isEqualTo("*");
			assertThat(reply.header("Access-Control-Allow-Credentials")).isNull();
		});
	}

	private static Call preflight(String path, String origin) {
		return new Call("OPTIONS", path, "").with("Origin", origin)
			.with("Access-Control-Request-Method", "POST")
			.with("Access-Control-Request-Headers", "authorization,x-stainless-os");
	}

}
