package dev.formwork.security;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import dev.formwork.testing.LogLevels;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.web.exchanges.InMemoryHttpExchangeRepository;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.Environment;

import static dev.formwork.security.GuardedServer.KEY;
import static dev.formwork.security.GuardedServer.PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A server whose operator has exposed every endpoint with its values, on a management
 * port, and turned up the log.
 */
@ExtendWith(OutputCaptureExtension.class)
class SecretsStaySecretTest {

	private static final String HUB_TOKEN = "hf_9c1185a5c5e9fc54";

	private static final String WRONG = "typo-612809a7e1f0";

	/** The password's end is ASCII, and so is found in any encoding. */
	private static final String[] SECRETS = { KEY, "7b52, 009b", URLEncoder.encode(PASSWORD, UTF_8),
			Call.base64("admin", PASSWORD), HUB_TOKEN, WRONG };

	private static TestServer server;

	private static int management;

	@BeforeAll
	static void start() {
		SpringApplication application = TestServer.application(new ScriptedModels());
		application.addInitializers(
				(GenericApplicationContext context) -> context.registerBean(InMemoryHttpExchangeRepository.class));
		try (LogLevels _ = new LogLevels("org.springframework.boot"); LogLevels _ = new LogLevels("dev.formwork")) {
			server = TestServer.of(application.run(TestServer.arguments("formwork.security.api-keys=" + KEY,
					"formwork.security.admin-password=${from.vault}", "from.vault=" + PASSWORD, "HF_TOKEN=" + HUB_TOKEN,
					"JAVA_OPTS=-Dformwork.security.api-keys=" + WRONG, "management.server.port=0",
					"management.server.address=127.0.0.1", "management.endpoints.web.base-path=/manage",
					"management.endpoints.web.exposure.include=*", "management.endpoints.access.default=unrestricted",
					"management.endpoint.shutdown.access=none", "management.endpoint.env.show-values=always",
					"management.endpoint.configprops.show-values=always",
					"management.endpoint.health.probes.add-additional-paths=true",
					"logging.level.org.springframework.boot=debug", "logging.level.dev.formwork=trace")));
		}
		management = server.bean(Environment.class).getRequiredProperty("local.management.port", Integer.class);
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	private static List<Reply> useEverySecret() {
		Reply chat = Call.post(Request.chat(Script.says("Hello"))).key(KEY).to(server);
		Reply page = Call.get("/admin/requests/" + chat.header("x-request-id")).asAdmin().to(server);
		assertThat(page.text()).contains("Authorization: Bearer $OPENAI_API_KEY");
		return List.of(chat, page, Call.get("/admin/playground").asAdmin().to(server),
				Call.login(PASSWORD, "").to(server), Call.login(WRONG, "").to(server),
				Call.get("/v1/models").key(WRONG).to(server), Call.get("/admin").basic(WRONG, WRONG).to(server),
				Call.get("/manage/decoding/" + chat.header("x-request-id")).asAdmin().to(management));
	}

	@Test
	void noneIsInTheLogAtAnyLevel(CapturedOutput log) throws IOException {
		try (LogLevels _ = LogLevels.set("org", LogLevel.TRACE);
				LogLevels _ = LogLevels.set("sun.net", LogLevel.TRACE);
				LogLevels _ = LogLevels.set("dev.formwork", LogLevel.TRACE)) {
			useEverySecret();
			// Downloads send their token through this client.
			HttpURLConnection hub = (HttpURLConnection) URI.create(server.url("/v1/models")).toURL().openConnection();
			hub.setRequestProperty("Authorization", "Bearer " + HUB_TOKEN);
			assertThat(hub.getResponseCode()).isEqualTo(401);
			hub.disconnect();
			// Tomcat can parse neither this form nor this header.
			assertThat(Call.post("/admin/login", "username=admin&password=%" + WRONG)
				.with("Content-Type", "application/x-www-form-urlencoded")
				.to(server)
				.status()).isEqualTo(400);
			assertThat(Call.get("/v1/models").key(KEY + "\u0001").to(server).status()).isEqualTo(400);
		}
		assertThat(log.getAll()).contains("The API needs a key", "Securing POST /admin/login", "wrong admin login",
				"o.apache.tomcat.util");
		assertThat(log.getAll()
			.lines()
			.filter((line) -> line.contains("generated security password")
					|| Stream.of(SECRETS).anyMatch(line::contains)))
			.isEmpty();
	}

	@Test
	void noneIsInAReplyOrAnEndpoint() {
		List<Reply> replies = new ArrayList<>(useEverySecret());
		List<String> endpoints = List
			.copyOf(Call.get("/manage").asAdmin().to(management).json().get("_links").propertyNames());
		assertThat(endpoints).contains("env", "configprops", "httpexchanges", "threaddump").doesNotContain("heapdump");
		Stream
			.concat(endpoints.stream().filter((name) -> !name.contains("-") && !name.equals("self")),
					Stream.of("env/formwork.security.admin-password", "env/HF_TOKEN", "configprops/formwork.security"))
			.forEach((path) -> {
				Reply reply = Call.get("/manage/" + path).asAdmin().to(management);
				assertThat(reply.status()).as(path).isEqualTo(200);
				replies.add(reply);
			});
		assertThat(replies).allSatisfy((reply) -> assertThat(reply.text() + reply.headers()).doesNotContain(SECRETS));
		assertThat(Call.get("/manage/env/management.server.address").asAdmin().to(management).text())
			.contains("127.0.0.1");
		assertThat(server.bean(AccessProperties.class).toString()).doesNotContain(SECRETS);
	}

	@Test
	void theManagementPortIsGuardedLikeTheMainOne() {
		for (String path : List.of("/manage", "/manage/env", "/manage/health", "/manage/prometheus")) {
			Call.get(path).key(KEY).to(management).error(401, "login_required", null);
		}
		Call.get("/manage/env")
			.asAdmin()
			.with("Origin", "https://elsewhere.example")
			.to(management)
			.error(403, "cross_site_request", null);
		assertThat(Call.get("/manage/health/readiness").to(management).text()).isEqualTo("{\"status\":\"UP\"}");
		assertThat(Call.get("/readyz").to(server).text()).isEqualTo("{\"status\":\"UP\"}");
	}

}
