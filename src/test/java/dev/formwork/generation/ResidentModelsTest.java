package dev.formwork.generation;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

import dev.formwork.constraint.ModelDialect;
import dev.formwork.model.LoadedModel;
import dev.formwork.model.ModelException;
import dev.formwork.model.ModelSource;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Run;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.ScriptedNetwork;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Loading and unloading within one budget, in which a token takes a kilobyte. */
class ResidentModelsTest {

	private static final int BUDGET_KB = 10_000;

	private static final Map<String, Integer> WEIGHTS_KB = Map.of("small", 1000, "middle", 4000, "other", 4000, "large",
			7000, "huge", 20_000);

	private static final WeighedModels MODELS = new WeighedModels();

	private static TestServer server;

	@BeforeAll
	static void start() {
		server = TestServer.start(MODELS, "formwork.memory.budget=" + BUDGET_KB + "KB",
				"logging.level.dev.formwork=off");
	}

	@AfterEach
	void unloadingFreesEverythingAndTheBudgetWasKept() {
		listing().findValuesAsString("id").forEach((id) -> assertThat(act("unload", id).status()).isEqualTo(200));
		assertThat(listing().at("/memory/weight_bytes").longValue()).isZero();
		assertThat(listing().at("/memory/cache_bytes").longValue()).isZero();
		assertThat(MODELS.loads).allMatch((load) -> load.network.closed.get() && load.network.tokensCached.get() == 0);
		assertThat(MODELS.mostKb.getAndSet(0)).isLessThanOrEqualTo(BUDGET_KB);
		MODELS.loads.clear();
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	private static JsonNode listing() {
		return server.get("/actuator/models").json();
	}

	private static JsonNode entry(String id) {
		return listing().get("models")
			.valueStream()
			.filter((model) -> model.get("id").asString().equals(id))
			.findFirst()
			.orElseThrow();
	}

	private static List<String> ready(TestServer server) {
		return server.get("/actuator/models")
			.json()
			.get("models")
			.valueStream()
			.filter((model) -> model.get("state").asString().equals("ready"))
			.map((model) -> model.get("id").asString())
			.toList();
	}

	private static Reply act(String action, String model) {
		return server.post("/actuator/models",
				JsonMapper.shared().writeValueAsString(Map.of("action", action, "model", model)));
	}

	private static void ask(String model) {
		assertThat(server.send(chat(says("Hello")).model(model)).content()).isEqualTo("Hello");
	}

	@Test
	void theListHasEachModelsStateAndMemory() {
		assertThat(act("load", "middle").json().get("state").asString()).isEqualTo("ready");
		ask("middle");
		assertThat(listing().at("/memory/budget_bytes").longValue()).isEqualTo(BUDGET_KB * 1024L);
		assertThat(entry("middle").get("weight_bytes").longValue()).isEqualTo(4000 * 1024L);
		assertThat(entry("middle").get("context_length").intValue()).isEqualTo(BUDGET_KB - 4000);
		await().until(() -> entry("middle").get("cache_bytes").longValue() == MODELS.latest("middle").tokensCached.get()
				* 1024L && entry("middle").get("cache_bytes").longValue() > 0);
		assertThat(entry("large").get("weight_bytes").longValue()).isZero();
		assertThat(
				server.send(chat("x".repeat(6000)).model("middle")).error(400, "context_length_exceeded", "messages"))
			.contains("formwork.memory.budget");
	}

	@Test
	void unloadingWaitsForARunningRequestAndTheNextOneLoadsTheModelAgain() {
		String text = " word".repeat(200);
		Run run = Run.of(says(text).slowly(Duration.ofMillis(10)));
		CompletableFuture<Reply> running = server.sendAsync(chat(run.tag()).model("middle"));
		await().until(() -> run.steps() > 0);
		ScriptedNetwork first = MODELS.latest("middle");
		assertThat(act("unload", "middle").status()).isEqualTo(200);
		assertThat(first.closed).isTrue();
		assertThat(running.join().content()).isEqualTo(text);
		assertThat(server.get("/actuator/health/readiness").status()).isEqualTo(200);
		ask("middle");
		assertThat(MODELS.latest("middle")).isNotSameAs(first);
	}

	@Test
	void nothingOnTheHeapKeepsAnUnloadedModel() {
		server.send(chat(says("true")).model("middle").schema("{\"type\": \"boolean\"}"));
		ServedModels models = server.bean(ServedModels.class);
		WeakReference<ServedModel> model = new WeakReference<>(models.get("middle"));
		WeakReference<ModelDialect> dialect = new WeakReference<>(models.get("middle").dialect());
		act("unload", "middle");
		await().until(() -> {
			System.gc();
			return model.get() == null && dialect.get() == null;
		});
	}

	@Test
	void theLeastRecentlyUsedModelMakesRoomForWeights() {
		List.of("small", "middle", "other", "small").forEach(ResidentModelsTest::ask);
		assertThat(ready(server)).containsExactly("small", "middle", "other");
		ask("large");
		assertThat(ready(server)).containsExactly("small", "large");
	}

	@Test
	void anIdleModelMakesRoomForALongPrompt() {
		List.of("large", "small").forEach(ResidentModelsTest::ask);
		Reply reply = server.send(chat(Run.of(says("Hello")).tag() + "x".repeat(5000)).model("small"));
		assertThat(reply.content()).isEqualTo("Hello");
		assertThat(ready(server)).containsExactly("small");
	}

	@Test
	void aPrefixCacheMakesRoomForAnotherModel() {
		server.send(chat("x".repeat(8000)).model("small").with("max_tokens", 1));
		ask("large");
		assertThat(ready(server)).containsExactly("small", "large");
	}

	@Test
	void modelsThatDoNotFitTogetherTakeTurnsAndLoseNoRequest() {
		List<String> ids = List.of("large", "middle", "small", "other");
		List<CompletableFuture<Reply>> replies = IntStream.range(0, 24)
			.mapToObj((i) -> chat(Run.of(says("Number " + i)).tag() + "x".repeat(30 * i)).model(ids.get(i % 4)))
			.map(server::sendAsync)
			.toList();
		for (int i = 0; i < replies.size(); i++) {
			assertThat(replies.get(i).join().content()).isEqualTo("Number " + i);
		}
	}

	@Test
	void ofTwoRequestsThatEachNeedTheOthersModelGoneTheLaterIsToldToTryAgain() {
		List<CompletableFuture<Reply>> waiting = new ArrayList<>();
		CompletableFuture<Void> gate = new CompletableFuture<>();
		List<String> ids = List.of("middle", "other");
		for (String id : ids) {
			CompletableFuture<Void> held = new CompletableFuture<>();
			waiting.add(server.sendAsync(chat(says("Hello").then((_) -> {
				held.complete(null);
				gate.join();
			})).model(id)));
			held.join();
		}
		for (String id : ids) {
			waiting.add(server.sendAsync(chat(Run.of(says("Hello")).tag() + "x".repeat(3000)).model(id)));
			await().until(() -> entry(id).get("requests").intValue() == 2);
		}
		gate.complete(null);
		assertThat(waiting.subList(0, 3)).allSatisfy((reply) -> assertThat(reply.join().content()).isEqualTo("Hello"));
		Reply refused = waiting.getLast().join();
		assertThat(refused.error(503, "model_unavailable", null)).contains("formwork.memory.budget");
		assertThat(refused.header("Retry-After")).isNotNull();
	}

	@Test
	void weightsThatCanNeverFitAreRefusedAndUnloadNothing() {
		ask("small");
		assertThat(server.send(chat("Hello").model("huge")).error(500, "model_unusable", null))
			.contains("formwork.memory.budget", "19 MiB");
		assertThat(ready(server)).containsExactly("small");
	}

	@Test
	void aModelWhoseWarmUpFailsIsFreed() {
		assertThat(server.send(chat("Hello").model("faulty")).status()).isGreaterThanOrEqualTo(500);
		assertThat(MODELS.latest("faulty").closed).isTrue();
	}

	@Test
	void theAdminAddsAModelThatNoClientCould() {
		server.send(chat("Hello").model("acme/new")).error(404, "model_not_found", "model");
		assertThat(act("load", "acme/new").status()).isEqualTo(200);
		ask("acme/new");
		assertThat(server.get("/v1/models").json().findValuesAsString("id")).contains("acme/new");
	}

	@Test
	void aFormerDefaultsIdIsAnsweredByThePresentOneUnderItsOwnName() {
		Reply reply = server.send(chat(says("Hello")).model("acme/former"));
		assertThat(reply.content()).isEqualTo("Hello");
		assertThat(reply.json().get("model").asString()).isEqualTo("small");
		assertThat(server.get("/v1/models/acme/former").json().get("id").asString()).isEqualTo("small");
	}

	@ParameterizedTest
	@CsvSource({ "load, acme/missing, 404, no such model", "unload, acme/unknown, 404, not served",
			"remove, small, 400, 'action'", "load, ' ', 400, 'model'" })
	void aWrongActionIsRefusedAndLeavesNothingBehind(String action, String model, int status, String cause) {
		List<String> before = listing().findValuesAsString("id");
		Reply reply = act(action, model);
		assertThat(reply.status()).isEqualTo(status);
		assertThat(reply.json().at("/error/message").asString()).contains(cause);
		assertThat(listing().findValuesAsString("id")).isEqualTo(before);
	}

	@Test
	void anIdleModelIsUnloadedAndComesBack() {
		try (TestServer frugal = TestServer.start(new WeighedModels(), "formwork.memory.idle-time=300ms")) {
			await().until(() -> ready(frugal).isEmpty());
			assertThat(frugal.get("/actuator/health/readiness").status()).isEqualTo(200);
			String text = " word".repeat(100);
			assertThat(frugal.send(chat(says(text).slowly(Duration.ofMillis(10)))).content()).isEqualTo(text);
			await().until(() -> ready(frugal).isEmpty());
		}
	}

	/** Scripted models with weights, which notes the most memory that they ever took. */
	private static final class WeighedModels implements ModelSource {

		final List<Load> loads = new CopyOnWriteArrayList<>();

		final AtomicLong mostKb = new AtomicLong();

		private final Map<String, ScriptedNetwork> latest = new ConcurrentHashMap<>();

		@Override
		public List<String> ids() {
			return List.of("small", "middle", "other", "large", "huge", "faulty");
		}

		@Override
		public List<String> formerDefaults() {
			return List.of("acme/former");
		}

		ScriptedNetwork latest(String id) {
			return this.latest.get(id);
		}

		@Override
		public LoadedModel load(String id) {
			return new ScriptedModels().load(id);
		}

		@Override
		public LoadedModel load(String id, LongConsumer reserve) {
			if (id.equals("acme/missing")) {
				throw new ModelException("There is no such model.");
			}
			int weightsKb = WEIGHTS_KB.getOrDefault(id, 100);
			reserve.accept(weightsKb * 1024L);
			LoadedModel loaded = load(id);
			ScriptedNetwork network = (ScriptedNetwork) loaded.network();
			Load load = new Load(network, weightsKb, new AtomicLong());
			this.loads.add(load);
			this.latest.put(id, network);
			network.afterReading.set(() -> {
				load.passes.incrementAndGet();
				this.mostKb.accumulateAndGet(this.loads.stream().mapToLong(Load::kilobytes).sum(), Math::max);
				if (id.equals("faulty")) {
					throw new IllegalStateException("injected");
				}
			});
			return loaded;
		}

	}

	private record Load(ScriptedNetwork network, int weightsKb, AtomicLong passes) {

		/** The first pass is the warm-up, whose two tokens are outside the budget. */
		long kilobytes() {
			long cachedKb = (this.passes.get() > 1) ? this.network.tokensCached.get() : 0;
			return this.network.closed.get() ? 0 : this.weightsKb + cachedKb;
		}

	}

}
