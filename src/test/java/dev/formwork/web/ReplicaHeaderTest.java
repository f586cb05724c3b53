package dev.formwork.web;

import dev.formwork.testing.Reply;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class ReplicaHeaderTest {

	@Test
	void withoutANameEveryReplyHasTheServersOwnAddress() {
		TestServer server = TestServer.scripted();
		Reply[] replies = { server.get("/v1/models"), server.get("/admin"), server.get("/nowhere"),
				server.get("/actuator/health/readiness"), server.post("/v1/chat/completions", "{") };
		assertThat(replies).extracting((reply) -> "http://" + reply.header("x-formwork-replica"))
			.containsOnly(server.url(""));
	}

	@ParameterizedTest
	@ValueSource(strings = { "a\r\nSet-Cookie: b", "k\u00fcche" })
	void aNameThatNoHeaderCanCarryIsRefused(String name) {
		assertThatIllegalArgumentException().isThrownBy(() -> new ReplicaProperties(name))
			.withMessageContaining("formwork.replica");
	}

}
