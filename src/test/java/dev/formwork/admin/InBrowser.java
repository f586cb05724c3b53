package dev.formwork.admin;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

import static org.assertj.core.api.Assertions.assertThat;

/** The base of tests that drive the dashboard of the scripted server. */
abstract class InBrowser {

	@AutoClose
	static Browser browser;

	final TestServer server = TestServer.scripted();

	@BeforeAll
	static void openBrowser() {
		browser = new Browser();
	}

	@AfterEach
	void nothingWentWrongInThePage() {
		browser.run("sessionStorage.clear()");
		assertThat(browser.takeErrors()).isEmpty();
	}

	void open(String path) {
		browser.open(this.server.url(path));
	}

	/** Sends a request, and opens its page once it has ended. */
	Reply sendAndOpen(Request request) {
		Reply reply = this.server.send(request);
		Held.soon().until(() -> !Held.liveIds(this.server).contains(reply.header("x-request-id")));
		open("/admin/requests/" + reply.header("x-request-id"));
		return reply;
	}

}
