package dev.formwork.generation;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Replies count against the heap until their clients have read them. */
class ReplyMemoryTest {

	private static final int MIB = 1 << 20;

	@AutoClose
	private static final TestServer SERVER = TestServer.start(new ScriptedModels());

	/** Stands for the replies of other clients. */
	private final MemoryLedger.Reservation others = SERVER.bean(MemoryLedger.class).open();

	private static Request story(int words) {
		return chat(says("\"" + " word".repeat(words) + "\"")).schema("{\"type\": \"string\"}")
			.with("logprobs", true)
			.with("top_logprobs", 20)
			.with("max_tokens", words + 100);
	}

	private static long booked() {
		return SERVER.get("/actuator/metrics/formwork.heap.booked?tag=account:replies")
			.json()
			.at("/measurements/0/value")
			.longValue();
	}

	private void fillTheShareOfLargeReplies() {
		boolean hasRoom = true;
		while (hasRoom) {
			hasRoom = this.others.tryGrowReply(MIB);
		}
	}

	@AfterEach
	void allMemoryComesBack() {
		this.others.close();
		await().until(() -> booked() == 0);
	}

	@Test
	void aLargeReplyIsRefusedWhileOthersHoldTheMemoryAndOrdinaryOnesGoOn() {
		fillTheShareOfLargeReplies();
		Request large = story(3).with("n", 16).with("max_tokens", 4096);
		Reply refused = SERVER.send(large);
		assertThat(refused.error(429, "queue_full", null)).contains("-Xmx", "top_logprobs");
		assertThat(refused.header("Retry-After")).isEqualTo("1");
		assertThat(SERVER.send(story(400)).finishReason()).isEqualTo("stop");
		assertThat(SERVER.send(chat(says("Hello")).with("max_tokens", 1_000_000)).finishReason()).isEqualTo("stop");

		this.others.close();
		assertThat(SERVER.send(large).finishReason()).isEqualTo("stop");
	}

	@Test
	void aReplyThatOutgrowsTheMemoryIsWoundDownAndASmallOneIsNot() {
		fillTheShareOfLargeReplies();
		for (long half = booked(); half > 0; half -= MIB) {
			this.others.tryGrowReply(MIB);
		}
		Reply cut = SERVER.send(story(1000));
		assertThat(cut.usage("completion_tokens")).isBetween(150, 250);
		assertThat(cut.valid()).isTrue();
		assertThat(cut.fallbackTypes()).containsExactly("closed_early");
		assertThat(cut.report().at("/events/0/detail").asString()).contains("memory", "-Xmx");
		assertThat(SERVER.send(story(100)).finishReason()).isEqualTo("stop");
	}

	/** Its JSON is several times what the sockets' buffers hold. */
	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aReplyCountsUntilItHasBeenSent(boolean streamed) throws IOException {
		double before = tokensWritten();
		try (Socket _ = SERVER.open(story(800).with("n", 16).streamed(streamed))) {
			await().atMost(Duration.ofMinutes(2)).until(() -> tokensWritten() - before > 16 * 800);
			await().during(Duration.ofSeconds(1)).until(() -> booked() > 12 * MIB);
		}
	}

	private static double tokensWritten() {
		return SERVER.get("/actuator/metrics/formwork.tokens").json().at("/measurements/0/value").asDouble(0);
	}

}
