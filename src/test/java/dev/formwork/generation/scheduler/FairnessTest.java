package dev.formwork.generation.scheduler;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.ScriptedNetwork;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Who gets the model while large requests are there. Each large one would take over ten
 * seconds, and is cancelled once the other has been answered.
 */
class FairnessTest {

	private static final String ALICE = "sk-first-0c1f5e7a9b3d";

	private static final String BOB = "sk-second-6e2d8a4c0f1b";

	private static final int SLOTS = 4;

	private static final int ENDLESS_WORDS = 2000;

	private static TestServer server;

	private final List<Socket> clients = new ArrayList<>();

	private final ScriptedNetwork network = server.network("plain");

	@BeforeAll
	static void start() {
		server = TestServer.start(new ScriptedModels(), "formwork.scheduler.batch-size=" + SLOTS,
				"formwork.scheduler.prefill-chunk=64", "formwork.security.api-keys=" + ALICE + "," + BOB);
	}

	@AfterEach
	void leave() throws IOException {
		for (Socket client : this.clients) {
			client.close();
		}
		this.network.timePerToken.set(Duration.ZERO);
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	private Run writeEndlessly(int choices) {
		Run run = Run.of(says(" word".repeat(ENDLESS_WORDS)).slowly(Duration.ofMillis(5)));
		this.clients.add(server.open(chat(run.tag()).with("n", choices).key(ALICE)));
		await().until(() -> run.steps() > 0);
		return run;
	}

	@Test
	void aShortPromptIsReadBeforeALongOneThatCameFirst() {
		this.network.timePerToken.set(Duration.ofMillis(1));
		int before = this.network.tokensRead.get();
		Run reading = Run.of(says("At last"));
		this.clients.add(server.open(chat(reading.tag() + "z".repeat(15_000)).key(ALICE)));
		await().until(() -> this.network.tokensRead.get() > before + 100);
		assertThat(server.send(chat(says("Hello")).key(ALICE)).content()).isEqualTo("Hello");
		assertThat(reading.steps()).isZero();
	}

	@Test
	void aRequestWithAsManyChoicesAsSlotsGivesOneUp() {
		Run choices = writeEndlessly(SLOTS);
		String text = " word".repeat(60);
		assertThat(server.send(chat(says(text)).key(ALICE)).content()).isEqualTo(text);
		assertThat(choices.steps()).isLessThan(ENDLESS_WORDS);
	}

	@Test
	void aShortRequestPassesAFullBatchOfItsOwnKey() {
		List<Run> running = IntStream.range(0, SLOTS).mapToObj((_) -> writeEndlessly(1)).toList();
		assertThat(server.send(chat(says("Hello")).key(ALICE)).content()).isEqualTo("Hello");
		assertThat(running).allMatch((run) -> run.steps() < ENDLESS_WORDS / 2);
	}

	@Test
	void aLongRequestWaitsForItsOwnKeyButNotForAnother() throws IOException {
		List<Run> running = IntStream.range(0, SLOTS).mapToObj((_) -> writeEndlessly(1)).toList();
		String text = " word".repeat(60);
		CompletableFuture<Reply> ofSameKey = server.sendAsync(chat(says(text)).key(ALICE));
		assertThat(server.send(chat(says(text + text)).key(BOB)).content()).isEqualTo(text + text);
		assertThat(running).allMatch((run) -> run.steps() < ENDLESS_WORDS / 2);
		assertThat(ofSameKey).isNotDone();
		this.clients.getFirst().close();
		assertThat(ofSameKey.join().content()).isEqualTo(text);
	}

	@Test
	void aLongPromptIsNotStarvedByShortOnes() {
		this.network.timePerToken.set(Duration.ofMillis(1));
		CompletableFuture<Reply> oldest = server
			.sendAsync(chat(Run.of(says("At last")).tag() + "y".repeat(600)).key(ALICE));
		int rounds = 0;
		for (; !oldest.isDone() && rounds < 100; rounds++) {
			IntStream.range(0, 8)
				.mapToObj((_) -> chat(Run.of(says("")).tag() + "x".repeat(70)).with("max_tokens", 1).key(BOB))
				.map(server::sendAsync)
				.toList()
				.forEach(CompletableFuture::join);
		}
		assertThat(rounds).isLessThan(100);
		assertThat(oldest.join().content()).isEqualTo("At last");
	}

	@Test
	void losingASlotDoesNotChangeAReply() {
		List<Request> requests = IntStream.range(0, 3 * SLOTS)
			.mapToObj((seed) -> chat("Write on.").with("temperature", 1)
				.with("seed", seed)
				.with("n", 1 + seed % 3)
				.with("min_tokens", 80)
				.with("max_tokens", 80)
				.key((seed % 4 == 3) ? BOB : ALICE))
			.toList();
		List<Reply> together = requests.stream()
			.map(server::sendAsync)
			.toList()
			.stream()
			.map(CompletableFuture::join)
			.toList();
		for (int i = 0; i < requests.size(); i++) {
			assertThat(together.get(i).json().get("choices")).isNotNull()
				.isEqualTo(server.send(requests.get(i)).json().get("choices"));
		}
	}

}
