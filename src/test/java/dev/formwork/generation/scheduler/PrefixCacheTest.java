package dev.formwork.generation.scheduler;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** What is reused of a prompt, and by whom. A letter is a token here. */
class PrefixCacheTest {

	private static final String ALICE = "sk-first-0c1f5e7a9b3d";

	private static final String BOB = "sk-second-6e2d8a4c0f1b";

	private static final String KEYS = "formwork.security.api-keys=" + ALICE + "," + BOB;

	private static final int BUDGET_TOKENS = 4000;

	private static TestServer server;

	@BeforeAll
	static void start() {
		server = TestServer.start(new ScriptedModels(), KEYS, "formwork.scheduler.kv-budget=" + BUDGET_TOKENS + "KB");
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	private static Request asking(String text) {
		return chat(text).with("max_tokens", 1);
	}

	private static int cached(Reply reply) {
		assertThat(reply.status()).as(reply.text()).isEqualTo(200);
		return reply.usage("prompt_tokens_details/cached_tokens");
	}

	@Test
	void aChatThatFillsTheBudgetIsNotReadAgain() {
		List<Map<String, String>> messages = new ArrayList<>(List
			.of(Map.of("role", "user", "content", Run.of(says("Hello")).tag() + "q".repeat(BUDGET_TOKENS * 9 / 10))));
		for (int turn = 0; turn < 4; turn++) {
			Reply reply = server.send(chat("").with("messages", messages).with("max_tokens", 20).key(ALICE));
			if (turn > 0) {
				assertThat(cached(reply)).isGreaterThan(reply.usage("prompt_tokens") * 98 / 100);
			}
			messages.add(Map.of("role", "assistant", "content", reply.content()));
			messages.add(Map.of("role", "user", "content", "And then?"));
		}
		assertThat(server.network("plain").mostTokensCached).hasValueLessThanOrEqualTo(BUDGET_TOKENS);
	}

	@Test
	void norIsItBecauseAnotherKeysSmallPromptsPileUp() {
		String talk = "q".repeat(BUDGET_TOKENS * 9 / 10);
		server.send(asking(talk).model("granite").key(ALICE));
		for (char letter = 'A'; letter < 'M'; letter++) {
			server.send(asking(String.valueOf(letter).repeat(80)).model("granite").key(BOB));
			assertThat(cached(server.send(asking(talk).model("granite").key(ALICE)))).isGreaterThan(talk.length());
		}
	}

	@Test
	void oneKeyLearnsNothingOfAnothersPrompt() {
		String start = "z".repeat(100) + " The PIN is ";
		server.send(asking(start + "493817").model("llama").key(ALICE));
		assertThat(cached(server.send(asking(start + "493817").model("llama").key(BOB)))).isZero();
		assertThat(cached(server.send(asking(start + "000000").model("llama").key(ALICE)))).isGreaterThan(100);
	}

	@Test
	void norOfOneThatIsStillRunning() {
		CompletableFuture<Void> seen = new CompletableFuture<>();
		Script waits = says(" word".repeat(3000)).then((turn) -> {
			if (seen.isDone()) {
				turn.logits()[turn.endTokens()[0]] += 1000;
			}
		});
		Run running = Run.of(waits.slowly(Duration.ofMillis(5)));
		Request request = chat("j".repeat(100) + running.tag()).model("mistral");
		CompletableFuture<Reply> first = server.sendAsync(request.key(ALICE));
		await().until(() -> running.steps() > 0);
		assertThat(cached(server.send(request.with("max_tokens", 1).key(BOB)))).isZero();
		assertThat(cached(server.send(request.with("max_tokens", 1).key(ALICE)))).isGreaterThan(100);
		assertThat(first).isNotDone();
		seen.complete(null);
		first.join();
	}

	@Test
	void aCacheKeyPartitionsFurtherOnBothRoutes() {
		Request request = asking("k".repeat(100)).model("gemma").key(ALICE);
		server.send(request.with("prompt_cache_key", "one"));
		assertThat(cached(server.send(request.with("prompt_cache_key", "two")))).isZero();
		assertThat(cached(server.send(request))).isZero();
		assertThat(cached(server.send(request.with("prompt_cache_key", "one").key(BOB)))).isZero();
		assertThat(cached(server.send(request.with("prompt_cache_key", "one")))).isGreaterThan(100);
		Request response = Request.response(says("Hello")).model("gemma").with("prompt_cache_key", "three").key(ALICE);
		assertThat(server.send(response).usage("input_tokens_details/cached_tokens")).isZero();
		assertThat(server.send(response).usage("input_tokens_details/cached_tokens")).isPositive();
	}

	@Test
	void oneKeyCannotFlushAnothersEntries() {
		Request kept = asking("m".repeat(500)).model("hermes").key(ALICE);
		server.send(kept);
		for (char letter = 'A'; letter < 'M'; letter++) {
			server.send(asking(String.valueOf(letter).repeat(900)).model("hermes").key(BOB));
		}
		assertThat(cached(server.send(kept))).isGreaterThan(500);
	}

	@Test
	void keysThatTrustEachOtherShare() {
		try (TestServer trusting = TestServer.start(new ScriptedModels(), KEYS,
				"formwork.scheduler.share-prefixes-between-keys=true")) {
			Request request = asking("z".repeat(100));
			trusting.send(request.key(ALICE));
			assertThat(cached(trusting.send(request.key(BOB)))).isGreaterThan(100);
			assertThat(cached(trusting.send(request.with("prompt_cache_key", "own").key(BOB)))).isZero();
		}
	}

}
