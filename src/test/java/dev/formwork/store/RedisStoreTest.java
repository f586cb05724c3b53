package dev.formwork.store;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

import dev.formwork.deployment.RedisServer;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Request.message;
import static dev.formwork.testing.Request.response;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

class RedisStoreTest {

	private static final String OLD_ID = "resp_0123456789abcdef01234567";

	private static final String OLD_KEY = "formwork:no-key:" + OLD_ID;

	private static RedisServer redis;

	private static TestServer server;

	private final Run run = Run.of(says("Hello"));

	private final Request request = response(Script.NOISE).with("input", this.run.tag());

	@BeforeAll
	static void start(@TempDir Path folder) throws Exception {
		redis = new RedisServer(folder);
		server = TestServer.start(new ScriptedModels(), "spring.data.redis.url=" + redis.url(),
				"spring.data.redis.password=" + redis.password(), "formwork.responses.max-age=10m");
	}

	@AfterAll
	static void stop() {
		Optional.ofNullable(server).ifPresent(TestServer::close);
		Optional.ofNullable(redis).ifPresent(RedisServer::close);
	}

	@Test
	void valuesHaveAVersionAndAnAge() throws Exception {
		String key = "formwork:no-key:" + server.send(this.request).json().get("id").asString();
		for (String part : List.of(key, key + ":input")) {
			assertThat(json(redis.command("get", part)).get("version").intValue()).isEqualTo(JsonStore.VERSION);
			assertThat(Integer.parseInt(redis.command("ttl", part))).isBetween(500, 600);
		}
	}

	/**
	 * These values are as the first release with a store wrote them, and must never be
	 * updated.
	 */
	@Test
	void versionOneCanBeRead() throws Exception {
		redis.command("set", OLD_KEY + ":input", """
				{"version":1,"value":[{"role":"user","content":"Earlier"}]}""");
		redis.command("set", OLD_KEY,
				"""
						{"version":1,"value":{"id":"%s","object":"response","status":"completed","output":[{"id":"msg_0123456789abcdef012345670","type":"message",\
						"status":"completed","role":"assistant","content":[{"type":"output_text","text":"Noted","logprobs":[],"annotations":[]}]}]}}"""
					.formatted(OLD_ID));
		server.send(this.request.with("previous_response_id", OLD_ID));
		assertThat(this.run.prompt()).containsSubsequence("user\nEarlier", "assistant\nNoted", this.run.tag());
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"version":2,"value":{}} | newer release
			{"version":1,"val        | damaged
			[]                       | damaged
			""")
	void aValueThatCannotBeReadIsAnErrorAndIsKept(String value, String words) throws Exception {
		redis.command("set", OLD_KEY, value);
		assertThat(server.get("/v1/responses/" + OLD_ID).error(500, "store_unreadable", null)).contains(words);
		assertThat(redis.command("get", OLD_KEY)).isEqualTo(value);
	}

	@Test
	void whileItIsDownOnlyWhatNeedsItFails() throws Exception {
		String id = server.send(this.request).json().get("id").asString();
		Request next = this.request.with("previous_response_id", id);
		redis.stop();
		try {
			assertThat(server.send(next).error(503, "store_unavailable", "previous_response_id")).contains("Redis");
			server.send(this.request.with("store", true)).error(503, "store_unavailable", "store");
			server.get("/v1/responses/" + id).error(503, "store_unavailable", null);
			assertThat(server.send(this.request).json().get("store").booleanValue()).isFalse();
			assertThat(server.send(chat(this.run.tag())).content()).isEqualTo("Hello");
			assertThat(server.get("/actuator/health").status()).isEqualTo(200);
		}
		finally {
			redis.start();
		}
		Awaitility.await().until(() -> server.send(next).status() == 200);
	}

}
