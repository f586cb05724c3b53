package dev.formwork.admin;

import java.util.List;

import dev.formwork.security.GuardedServer;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import jakarta.servlet.http.HttpSessionEvent;
import jakarta.servlet.http.HttpSessionListener;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.boot.SpringApplication;

import static org.assertj.core.api.Assertions.assertThat;

/** The dashboard and Swagger UI on servers that have secrets. */
class LoginBrowserTest {

	@AutoClose
	private static Browser browser;

	private final TestServer server = GuardedServer.withBoth();

	@BeforeAll
	static void openBrowser() {
		browser = new Browser();
	}

	@BeforeEach
	void startAsAStranger() {
		browser.open("about:blank");
		browser.forgetCookies();
		browser.takeErrors();
	}

	private static void logIn(String password) {
		browser.awaitText("h1", "Log in");
		browser.type("#password", password);
		browser.click("#enter");
	}

	@Test
	void anOperatorLogsInRunsAPromptAndLogsOut() {
		browser.open(this.server.url("/admin/playground"));
		logIn("wrong");
		browser.awaitText(".notice", "Wrong user or password");
		logIn(GuardedServer.PASSWORD);
		browser.awaitText("h1", "Playground");
		browser.type("#schema", "{\"type\": \"integer\"}");
		browser.type("#prompt", Run.of(Script.says("42")).tag());
		browser.click("#run");
		browser.awaitText("#outcome", "validfinish_reason: stop");
		browser.open(browser.find("#outcome a").getDomProperty("href"));
		assertThat(browser.text("#curl")).contains("-H \"Authorization: Bearer $OPENAI_API_KEY\"");
		browser.click("#logout");
		browser.awaitText(".notice", "You have logged out");
		browser.open(this.server.url("/admin"));
		browser.awaitText("h1", "Log in");
		assertThat(browser.takeErrors()).isEmpty();
	}

	@Test
	void aPageWhoseSessionEndsGoesToTheFormAndBack() {
		browser.open(this.server.url("/admin/requests"));
		logIn(GuardedServer.PASSWORD);
		browser.awaitText("nav [aria-current]", "Requests");
		browser.forgetCookies();
		browser.awaitText("main > #login", "The session has ended");
		logIn(GuardedServer.PASSWORD);
		browser.awaitText("nav [aria-current]", "Requests");

		browser.open(this.server.url("/admin/playground"));
		browser.paste("#schema", "{\"const\": 7}");
		browser.forgetCookies();
		browser.awaitText("main > #login", "The session has ended");
		browser.requireFit("login");
		logIn(GuardedServer.PASSWORD);
		browser.awaitText("#curl", "\"const\": 7");
		browser.run("sessionStorage.clear()");
	}

	@Test
	void aFinishedRequestLeavesTheScreenWithItsSessionAndShowsItsKeyByALabel() {
		String id = this.server.send(Request.chat(Script.says("Hello")).key(GuardedServer.KEY)).header("x-request-id");
		browser.open(this.server.url("/admin/requests?key=key+2"));
		logIn(GuardedServer.PASSWORD);
		browser.click("#to-" + id);
		browser.awaitText(".facts", "key 2");
		assertThat(browser.text("html")).doesNotContain(GuardedServer.KEY);
		browser.run("fetch('/admin/logout', { method: 'POST' })");
		browser.awaitText("main > #login", "The session has ended");
	}

	@Test
	void pollingDoesNotKeepASessionAlive() {
		SpringApplication application = TestServer.application(new ScriptedModels());
		application.addPrimarySources(List.of(BriefSessions.class));
		try (TestServer brief = TestServer
			.of(application.run(TestServer.arguments("formwork.security.admin-password=secret")))) {
			browser.open(brief.url("/admin/requests"));
			logIn("secret");
			browser.awaitText("h1", "Requests");
			browser.awaitText("main > #login", "The session has ended");
		}
	}

	@Test
	void twoReplicasOnOneHostKeepTheirOwnSessions() {
		for (TestServer replica : new TestServer[] { this.server, GuardedServer.withPasswordAlone() }) {
			browser.open(replica.url("/admin"));
			logIn(GuardedServer.PASSWORD);
			browser.awaitText("#logout", "Log out");
		}
		browser.click("#logout");
		browser.awaitText("h1", "Log in");
		browser.open(this.server.url("/admin"));
		assertThat(browser.text("#logout")).isEqualTo("Log out");
	}

	@Test
	void withoutALoginThePlaygroundAsksForAKey() {
		browser.open(GuardedServer.withKeysAlone().url("/admin/playground"));
		browser.click("#compile");
		browser.awaitText("#enforced .error", "needs an API key");
		browser.type("#api-key", GuardedServer.KEY);
		browser.click("#compile");
		browser.awaitText("#enforced", "Fully enforced");
	}

	@Test
	void swaggerUiTakesAKey() {
		browser.open(this.server.url("/swagger-ui.html"));
		browser.click("[data-path='/v1/models']");
		browser.click("button.execute");
		browser.awaitText(".live-responses-table tbody .response-col_status", "401");
		browser.click(".auth-wrapper .authorize");
		browser.type(".auth-container input", GuardedServer.KEY);
		browser.click(".auth-btn-wrapper .authorize");
		browser.click(".auth-btn-wrapper .btn-done");
		browser.click("button.execute");
		browser.awaitText(".live-responses-table tbody .response-col_status", "200");
	}

	/**
	 * Tomcat's own setting counts in minutes. This is still longer than the pause between
	 * two polls.
	 */
	static class BriefSessions implements HttpSessionListener {

		@Override
		public void sessionCreated(HttpSessionEvent event) {
			event.getSession().setMaxInactiveInterval(5);
		}

	}

}
