package dev.formwork.security;

import java.util.List;

import dev.formwork.testing.Reply;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.security.GuardedServer.KEY;
import static dev.formwork.security.GuardedServer.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

class AdminLoginTest {

	private final TestServer server = GuardedServer.withBoth();

	@ParameterizedTest
	@ValueSource(strings = { "/admin", "/admin/requests", "/%61dmin/playground", "/actuator", "/actuator/health",
			"/actuator/health/models", "/actuator/health/readiness/models", "/actuator/info", "/actuator/metrics",
			"/actuator/prometheus", "/actuator/decoding", "/actuator/fallbacks?x=/liveness" })
	void onlyThePasswordOpensTheDashboardAndTheActuator(String path) {
		for (Call call : List.of(Call.get(path), Call.get(path).key(KEY), Call.get(path).key(PASSWORD),
				Call.get(path).basic("admin", KEY), Call.get(path).basic("admin", ""),
				Call.get(path).basic("user", PASSWORD), Call.get(path).with("Authorization", "Basic ?"))) {
			Reply reply = call.to(this.server);
			reply.error(401, "login_required", null);
			assertThat(reply.header("WWW-Authenticate")).startsWith("Basic");
			assertThat(reply.header("Set-Cookie")).isNull();
		}
		Reply reply = Call.get(path).asAdmin().to(this.server);
		assertThat(reply.status()).isEqualTo(200);
		assertThat(reply.header("Set-Cookie")).isNull();
	}

	@ParameterizedTest
	@ValueSource(strings = { "/actuator/health/liveness", "/actuator/health/readiness" })
	void aProbeNeedsNoLoginAndTellsOnlyTheAdminWhy(String path) {
		for (String host : List.of("10.1.2.3:8080", "formwork-1:8080")) {
			assertThat(Call.get(path).with("Host", host).to(this.server).text()).isEqualTo("{\"status\":\"UP\"}");
		}
		assertThat(Call.get(path).key(KEY).to(this.server).text()).isEqualTo("{\"status\":\"UP\"}");
		assertThat(Call.get(path).asAdmin().to(this.server).text()).contains("modelThreads");
	}

	@Test
	void aScriptActsWithNoToken() {
		Call act = Call.post("/actuator/decoding/req_0", "{\"action\": \"finish\"}");
		act.to(this.server).error(401, "login_required", null);
		act.asAdmin().to(this.server).error(404, "request_not_found", "id");
		act.with("Origin", "https://elsewhere.example").to(this.server).error(403, "cross_site_request", null);
	}

	@Test
	void aBrowserLogsInReturnsToItsPageAndLogsOut() {
		Reply first = Call.get("/admin/fallbacks?type=truncated").with("Accept", "text/html,*/*").to(this.server);
		String query = "next=%2Fadmin%2Ffallbacks%3Ftype%3Dtruncated";
		assertThat(first.header("Location")).isEqualTo("/admin/login?" + query);
		Reply wrong = Call.login(KEY, "/admin/fallbacks?type=truncated").to(this.server);
		assertThat(wrong.header("Location")).isEqualTo("/admin/login?error&" + query);
		Reply form = Call.get(wrong.header("Location")).to(this.server);
		assertThat(form.text()).contains("Wrong user or password", "value=\"/admin/fallbacks?type=truncated\"");
		assertThat(List.of(first, wrong, form)).allMatch((reply) -> reply.header("Set-Cookie") == null);

		Reply login = Call.login(PASSWORD, "/admin/fallbacks?type=truncated").to(this.server);
		assertThat(login.header("Location")).isEqualTo("/admin/fallbacks?type=truncated");
		assertThat(login.header("Set-Cookie")).contains("HttpOnly", "SameSite=Lax");
		Call.get("/admin/logout").session(login).to(this.server);
		assertThat(Call.get("/actuator/info").session(login).to(this.server).status()).isEqualTo(200);

		assertThat(Call.post("/admin/logout", "").session(login).to(this.server).header("Location"))
			.isEqualTo("/admin/login?logout");
		Call.get("/actuator/info").session(login).to(this.server).error(401, "login_required", null);
	}

	@ParameterizedTest
	@ValueSource(strings = { "https://elsewhere.example", "//elsewhere.example", "/admin/../\\elsewhere.example",
			"/admin@elsewhere.example", "/admin\r\nSet-Cookie: a=b", "" })
	void aLoginLeadsNowhereButToTheDashboard(String next) {
		assertThat(Call.login(PASSWORD, next).to(this.server).header("Location")).isEqualTo("/admin");
	}

	@Test
	void anotherSiteCanNeitherLogInNorOut() {
		for (Call call : List.of(Call.login(PASSWORD, ""), Call.post("/admin/logout", ""))) {
			call.with("Origin", GuardedServer.INVITED).to(this.server).error(403, "cross_site_request", null);
		}
	}

	@Test
	void keysAloneLeaveTheDashboardAndTheActuatorOpen() {
		TestServer open = GuardedServer.withKeysAlone();
		assertThat(Call.get("/admin").to(open).text()).contains("Overview").doesNotContain("Log out");
		assertThat(Call.get("/admin/login").to(open).header("Location")).isEqualTo("/admin");
		assertThat(Call.get("/actuator/health/readiness").to(open).text()).contains("modelThreads");
		Call.get("/v1/models").with("HX-Request", "true").to(open).error(401, "invalid_api_key", null);
	}

}
