package dev.formwork.admin;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.fail;

/**
 * A request that writes a text quickly up to some point and slowly from there, so that a
 * test can look at it. Closing it cancels it.
 */
public record Held(TestServer server, String id, CompletableFuture<Reply> reply) implements AutoCloseable {

	static final String ORDER = """
			{"title": "Order", "type": "object", "required": ["items", "total"], "properties": {
			  "items": {"type": "array", "items": {"type": "object", "required": ["name", "count"],
			    "properties": {"name": {"type": "string", "description": "<i>what</i>"}, "count": {"type": "integer"}}}},
			  "total": {"type": "integer"}}}""";

	private static final Duration PAUSE = Duration.ofMillis(30);

	/** Text in which nothing repeats. */
	static String numbers(int count, String separator) {
		return IntStream.range(0, count)
			.mapToObj((i) -> String.valueOf(i * 37 + 1))
			.collect(Collectors.joining(separator));
	}

	static Script writing(String quickly, String slowly) {
		return Script.says(quickly + slowly).then(slowAfter(quickly.length()));
	}

	static Script slowAfter(int bytes) {
		return (turn) -> LockSupport.parkNanos((turn.written().length >= bytes) ? PAUSE.toNanos() : 0);
	}

	/** Stays in the second item's name, which begins with markup. */
	public static Request order() {
		return Request
			.chat(writing("{\"items\":[{\"name\":\"é😀\",\"count\":1},{\"name\":\"<img src=x onerror=alert(1)>",
					numbers(280, " ") + "\",\"count\":2}],\"total\":3}"))
			.schema(ORDER)
			.constraint("whitespace", "compact");
	}

	static Held start(TestServer server, Request request) {
		return start(server, () -> server.sendAsync(request));
	}

	static Held start(TestServer server, Supplier<CompletableFuture<Reply>> send) {
		List<String> before = liveIds(server);
		CompletableFuture<Reply> reply = send.get();
		List<String> added = soon().until(() -> liveIds(server).stream().filter((id) -> !before.contains(id)).toList(),
				(ids) -> !ids.isEmpty());
		return new Held(server, added.getFirst(), reply);
	}

	static List<String> liveIds(TestServer server) {
		return live(server).map((request) -> request.get("id").asString()).toList();
	}

	private static Stream<JsonNode> live(TestServer server) {
		return server.get("/actuator/decoding").json().get("requests").valueStream();
	}

	static ConditionFactory soon() {
		return await().atMost(Duration.ofSeconds(30)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(40));
	}

	/** Its row in the list, which does not count as watching it. */
	JsonNode row() {
		return live(this.server).filter((request) -> request.get("id").asString().equals(this.id))
			.findFirst()
			.orElseGet(() -> fail("The request has ended: " + this.reply.getNow(null)));
	}

	JsonNode awaitRow(String field, String value) {
		soon()
			.untilAsserted(() -> assertThat(row().at(field).asString("")).as(() -> row().toString()).isEqualTo(value));
		return row();
	}

	JsonNode detail() {
		return this.server.get("/actuator/decoding/" + this.id).json();
	}

	Reply act(String action) {
		return this.server.post("/actuator/decoding/" + this.id, "{\"action\": \"" + action + "\"}");
	}

	@Override
	public void close() {
		act("cancel");
		soon().until(() -> !liveIds(this.server).contains(this.id));
	}

}
