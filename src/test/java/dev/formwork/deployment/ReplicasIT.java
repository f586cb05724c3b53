package dev.formwork.deployment;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URLEncoder;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import dev.formwork.deployment.Stack.Replica;
import dev.formwork.model.TinyModel;
import dev.formwork.testing.Request;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

import static org.assertj.core.api.Assertions.assertThat;

/** Real nginx and Prometheus with two real replicas on the production profile. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReplicasIT {

	private static final String MODEL = System.getProperty("rolling.model");

	private static final int ROUNDS = Integer.getInteger("rolling.rounds", 1);

	private static final int DIGITS = Integer.getInteger("rolling.digits", 200);

	private static final String REQUEST_THAT_RAN = "Request (req_\\w+) (?!refused)\\w+:";

	/** A metric with its labels, which a function's name or a bare label is not. */
	private static final Pattern SELECTOR = Pattern.compile("\\b(up|(formwork|jvm|process)_\\w+)\\b(\\{[^}]*})?");

	private static Stack stack;

	@BeforeAll
	static void start(@TempDir Path folder) throws Exception {
		Path tiny = TinyModel.write(folder.resolve("model"));
		// Its own template shows only the last message, and so nothing of a stored
		// conversation.
		Files.writeString(tiny.resolve("chat_template.jinja"),
				"{% for turn in messages if turn.role == 'user' %}{{ turn.content }}{% endfor %}<|im_start|>");
		stack = new Stack(folder, (MODEL != null) ? MODEL : tiny.toString());
		stack.start();
	}

	@AfterAll
	static void stop() {
		stack.close();
	}

	/**
	 * Under {@code min_confidence}, a stream has only its first event to send until the
	 * document is whole. That event would stay in any buffer.
	 */
	@Test
	void aStreamsEventsPassAsTheyAreWritten() throws Exception {
		HttpResponse<InputStream> stream = stack.api()
			.open(Answer.digits(500_000).constraint("min_confidence", 0.5).streamed(true));
		try (var lines = new BufferedReader(new InputStreamReader(stream.body(), StandardCharsets.UTF_8))) {
			assertThat(lines.readLine()).startsWith("data: {");
			assertThat(liveRequests()).extracting((live) -> live.get("id").asString())
				.contains(Answer.header(stream, "x-request-id"));
		}
		await().until(ReplicasIT::liveRequests, List::isEmpty);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aClientsDisconnectReachesTheReplica(boolean streamed) throws Exception {
		String body = Answer.endless().streamed(streamed).body().toString();
		String id;
		try (Socket client = new Socket(InetAddress.getLoopbackAddress(), stack.api().port())) {
			client.getOutputStream().write("""
					POST /v1/chat/completions HTTP/1.1\r
					Host: localhost\r
					Authorization: %s\r
					Content-Type: application/json\r
					Content-Length: %d\r
					\r
					%s""".formatted(stack.api().authorization(), body.length(), body).getBytes(StandardCharsets.UTF_8));
			id = await().until(ReplicasIT::liveRequests, (live) -> live.size() == 1).getFirst().get("id").asString();
		}
		await().until(ReplicasIT::logs, (logs) -> logs.contains("Request " + id + " disconnected"));
	}

	@ParameterizedTest
	@CsvSource({ "2, 200, choices", "9, 413, formwork.limits.request-body", "65, 413, client_max_body_size" })
	void aLargeBodyIsServedOrRefusedInTheApisOwnWords(int mebibytes, int status, String words) throws Exception {
		Request request = Answer.digits(1);
		HttpResponse<String> reply = stack.api()
			.send(stack.api().post(request.path(), " ".repeat(mebibytes << 20) + request.body()));
		assertThat(reply.statusCode()).isEqualTo(status);
		assertThat(Request.json(reply.body()).toString()).contains(words);
	}

	@Test
	void theBalancedPortHasOnlyTheApiAndNeedsAKey() throws Exception {
		assertThat(stack.api().get("/v1/models").statusCode()).isEqualTo(200);
		assertThat(stack.api().as("").get("/v1/models").statusCode()).isEqualTo(401);
		Address admin = stack.api().as(stack.replicas().getFirst().admin().authorization());
		for (String path : List.of("/admin", "/actuator/prometheus", "/v1/../actuator/prometheus")) {
			assertThat(admin.json(path).at("/error/code").asString()).as(path).isEqualTo("not_found");
		}
	}

	@Test
	void aReplyLeadsToItsReplicasDashboard() throws Exception {
		HttpResponse<InputStream> stream = stack.api().open(Answer.endless().streamed(true));
		String path = "/actuator/decoding/" + Answer.header(stream, "x-request-id");
		for (Replica replica : stack.replicas()) {
			Address admin = replica.admin();
			String origin = "http://" + admin;
			HttpResponse<String> login = admin.send(admin.as("")
				.to("/admin/login")
				.headers("Origin", origin, "Content-Type", "application/x-www-form-urlencoded")
				.POST(BodyPublishers.ofString("username=admin&password=" + stack.secret("admin-password"))));
			assertThat(login.uri().resolve(Answer.header(login, "Location"))).hasToString(origin + "/admin");
			String session = Answer.header(login, "Set-Cookie").split(";", -1)[0];
			HttpResponse<String> page = admin.send(admin.as("").to("/admin").header("Cookie", session));
			assertThat(page.statusCode()).isEqualTo(200);
			assertThat(Answer.header(page, "x-formwork-replica")).isEqualTo(replica.name());

			String cancel = "{\"action\": \"cancel\"}";
			assertThat(admin.send(admin.post(path, cancel).header("Origin", "http://" + stack.api())).statusCode())
				.isEqualTo(403);
			assertThat(admin.send(admin.post(path, cancel).header("Origin", origin)).statusCode())
				.isEqualTo(replica.name().equals(Answer.header(stream, "x-formwork-replica")) ? 200 : 404);
		}
		assertThat(Answer.read(stream).ending()).endsWith("request_cancelled");
	}

	@Test
	void theReplicasGoOnFromEachOthersResponses() throws Exception {
		Request next = new Request("/v1/responses",
				(ObjectNode) Request.json("{\"input\": \"Go on.\", \"max_output_tokens\": 4}"));
		List<String> replicas = new ArrayList<>();
		List<Integer> promptTokens = new ArrayList<>();
		while (replicas.size() < 6) {
			HttpResponse<String> reply = stack.api().send(stack.api().post(next));
			assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
			replicas.add(Answer.header(reply, "x-formwork-replica"));
			promptTokens.add(Request.json(reply.body()).at("/usage/input_tokens").intValue());
			next = next.with("previous_response_id", Request.json(reply.body()).get("id"));
		}
		assertThat(String.join(" ", replicas)).contains("replica-a replica-b", "replica-b replica-a");
		assertThat(promptTokens).isSorted().doesNotHaveDuplicates();
	}

	@Test
	void prometheusFindsEverySeriesOfTheAlertRulesOnBothReplicas() throws Exception {
		List<String> selectors = SELECTOR.matcher(Files.readString(Path.of("config/alerts.yaml")))
			.results()
			.map(MatchResult::group)
			.toList();
		assertThat(selectors).hasSizeGreaterThan(10);
		Address address = Address.free();
		try (Program prometheus = stack.startPrometheus(address)) {
			prometheus
				.await(() -> prometheus.output().contains("ready to receive") && query(address, "up == 1").size() == 2);
			assertThat(selectors).allSatisfy(
					(selector) -> assertThat(query(address, "count by (instance) (" + selector + ")")).as(selector)
						.hasSize(2));
			assertThat(address.json("/api/v1/rules").at("/data/groups/0/rules")).isNotEmpty()
				.allSatisfy((rule) -> assertThat(rule.get("health").asString()).isNotEqualTo("err"));
		}
	}

	@Test
	void aRollingRestartUnderLoadLosesNothingClosesNothingAndRunsNothingTwice() throws Exception {
		List<String> others = new ArrayList<>(requestsThatRan());
		List<Answer> answers;
		try (Load load = new Load(stack.api(), Answer.digits(DIGITS))) {
			for (int round = 0; round < ROUNDS; round++) {
				for (Replica replica : stack.replicas()) {
					others.add(restart(replica));
				}
			}
			answers = load.finish();
		}
		assertThat(answers).allMatch((answer) -> answer.hasAllOf(DIGITS));
		await().untilAsserted(() -> assertThat(requestsThatRan()).filteredOn((id) -> !others.contains(id))
			.containsExactlyInAnyOrderElementsOf(answers.stream().map(Answer::id).toList()));

		int inFlight = all("open requests \\((\\d+)\\) have 600 s", logs()).stream()
			.mapToInt((withHolder) -> Integer.parseInt(withHolder) - 1)
			.sum();
		assertThat(List.of(inFlight, passedOnAfter(502))).allMatch((count) -> count > 0);
		System.out.printf(
				"%d restarts, %d requests: %d in flight at a SIGTERM, %d passed on after a 503, %d after an error%n",
				2 * ROUNDS, answers.size(), inFlight, passedOnAfter(503), passedOnAfter(502));
	}

	@Test
	@Order(Integer.MAX_VALUE)
	void withNoReplicaLeftTheErrorIsInTheApisShapeAndNoLogHasASecret() throws Exception {
		stack.replicas().forEach((replica) -> replica.process().close());
		assertThat(stack.api().ask(Answer.digits(1)).ending()).isEqualTo("502 no_replica");
		assertThat(logs() + stack.nginxLog()).doesNotContain(stack.secret("api-keys"), stack.secret("admin-password"));
	}

	/**
	 * A request of the test's own holds the drain open until nginx has met it.
	 * @return that request's id
	 */
	private static String restart(Replica replica) throws IOException, InterruptedException {
		Address admin = replica.admin();
		HttpResponse<InputStream> holder = admin.as(stack.api().authorization()).open(Answer.endless().streamed(true));
		int refused = passedOnAfter(503);
		replica.process().await(() -> admin.json("/actuator/decoding").path("requests").size() > 2);
		replica.process().terminate();
		replica.process().await(() -> passedOnAfter(503) > refused);
		holder.body().close();
		replica.process().awaitExit();
		replica.start();
		replica.awaitReady();
		return Answer.header(holder, "x-request-id");
	}

	private static ConditionFactory await() {
		return Awaitility.await().atMost(Program.PATIENCE);
	}

	private static int passedOnAfter(int status) throws IOException {
		return all("POST .* got=\\[(" + status + "), 200]", stack.nginxLog()).size();
	}

	private static List<JsonNode> liveRequests() throws IOException, InterruptedException {
		List<JsonNode> live = new ArrayList<>();
		for (Replica replica : stack.replicas()) {
			replica.admin().json("/actuator/decoding").get("requests").forEach(live::add);
		}
		return live;
	}

	private static String logs() throws IOException {
		return stack.replicas().get(0).log() + stack.replicas().get(1).log();
	}

	private static List<String> requestsThatRan() throws IOException {
		return all(REQUEST_THAT_RAN, logs());
	}

	private static List<String> all(String pattern, String text) {
		return Pattern.compile(pattern).matcher(text).results().map((match) -> match.group(1)).toList();
	}

	private static JsonNode query(Address prometheus, String expression) throws IOException, InterruptedException {
		return prometheus.json("/api/v1/query?query=" + URLEncoder.encode(expression, StandardCharsets.UTF_8))
			.at("/data/result");
	}

}
