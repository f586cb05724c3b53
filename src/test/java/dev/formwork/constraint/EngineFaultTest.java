package dev.formwork.constraint;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.Matcher;
import dev.formwork.schema.repair.RepairMode;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import tools.jackson.databind.JsonNode;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.unit.DataSize;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Faults put into the matcher and the model, through the real route. */
class EngineFaultTest {

	private static final String DOCUMENT = "{\"city\":\"Paris\",\"name\":\"Ada\",\"year\":1815}";

	private static final AtomicInteger ENDINGS_ASKED_FOR = new AtomicInteger();

	private static TestServer server;

	@BeforeAll
	static void start() {
		SpringApplication application = TestServer.application(new ScriptedModels());
		application.addInitializers((GenericApplicationContext context) -> context.registerBean("faultyGrammars",
				GrammarCache.class, FaultyGrammars::new, (definition) -> definition.setPrimary(true)));
		server = TestServer.of(application.run(TestServer.arguments("logging.level.dev.formwork=off",
				"logging.level.dev.formwork.generation.scheduler.Scheduler=warn")));
	}

	@AfterAll
	static void stop() {
		server.close();
	}

	/**
	 * The schema's title says which methods fail once the matcher is in {@code /name}.
	 */
	private static Request failingIn(String methods, Script script) {
		return chat(script).schema("""
				{"title": "%s", "type": "object", "required": ["city", "name", "year"],
				 "properties": {"city": {"type": "string"}, "name": {"type": "string"}, "year": {"type": "integer"}}}"""
			.formatted(methods));
	}

	@ParameterizedTest
	@ValueSource(strings = { "fillMask", "forcedBytes", "emptyMask" })
	void aMatcherFaultWindsDownFromTheLastGoodState(String method) {
		Reply reply = server.send(failingIn(method, says(DOCUMENT)).streamed(method.equals("fillMask")));
		assertThat(json(reply.content()).get("city").asString()).isEqualTo("Paris");
		assertThat(reply.finishReason()).isEqualTo("length");
		assertThat(reply.valid()).isTrue();
		assertThat(reply.fallbackTypes()).containsExactly("engine_fault", "value_filled", "closed_early");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void withNoEndingItIsAServerErrorWithThePartialText(boolean streamed) {
		Reply reply = server.send(failingIn("fillMask ending", says(DOCUMENT)).streamed(streamed));
		assertThat(reply.error(streamed ? 200 : 500, "engine_fault", null)).contains("engine").doesNotContain("schema");
		assertThat(reply.json().at("/error/text").asString()).startsWith("{\"city\":\"Paris\",\"name");
		assertThat(reply.valid()).isFalse();
	}

	@Test
	void evenErrorsEndOneSequenceAndNotTheModelsThread() {
		assertThat(server.send(failingIn("forcedBytes fatally", says(DOCUMENT))).fallbackTypes())
			.contains("engine_fault", "closed_early");
		server.send(failingIn("fillMask ending fatally", says(DOCUMENT))).error(500, "engine_fault", null);
		assertThat(server.send(chat(says("Hello"))).content()).isEqualTo("Hello");
	}

	@ParameterizedTest
	@ValueSource(ints = { 3000, 100_000 })
	void anEndingThatCannotFitIsNotBuiltAtEveryToken(int minLength) {
		ENDINGS_ASKED_FOR.set(0);
		Reply reply = server.send(chat(says("\"" + "x".repeat(999))).with("max_tokens", 500)
			.schema("{\"title\": \"\", \"type\": \"string\", \"minLength\": " + minLength + "}"));
		assertThat(reply.usage("completion_tokens")).isEqualTo(500);
		assertThat(reply.fallbackTypes()).containsExactly("truncated");
		assertThat(ENDINGS_ASKED_FOR).hasValueBetween(1, 50);
	}

	@Test
	void aSequenceThatBreaksThePassFailsAlone() {
		String text = " word".repeat(150);
		Run healthy = Run.of(says(text).slowly(Duration.ofMillis(3)));
		CompletableFuture<Reply> other = server.sendAsync(chat(healthy.tag()));
		await().pollInterval(Duration.ofMillis(1)).until(() -> healthy.steps() > 0);
		Reply failed = server.send(chat(says("Hello world").then((turn) -> {
			if (turn.output().equals("Hello")) {
				throw new IllegalStateException("injected");
			}
		})));
		failed.error(500, "engine_fault", null);
		assertThat(failed.json().at("/error/text").asString()).isEqualTo("Hello");
		assertThat(other.join().content()).isEqualTo(text);
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aPassThatFailsOnceIsLoggedAndTriedAgain(CapturedOutput log) {
		AtomicBoolean failed = new AtomicBoolean();
		Reply reply = server.send(chat(says("Hello world").then((turn) -> {
			if (turn.output().equals("Hello") && !failed.getAndSet(true)) {
				throw new OutOfMemoryError("injected once");
			}
		})));
		assertThat(reply.content()).isEqualTo("Hello world");
		assertThat(log).contains("A forward pass failed", "injected once");
	}

	@Test
	void aSlowGrammarSitsOutStepsWhileOthersGoOn() throws IOException {
		Run costly = Run.of(says("{\"city\":\"Paris\",\"name\":\"" + "word ".repeat(500)));
		Request request = failingIn("slowMask", Script.NOISE).with("messages",
				chat(costly.tag()).body().get("messages"));
		try (Socket _ = server.open(request)) {
			await().atMost(Duration.ofMinutes(1)).until(() -> costly.steps() > 20);
			List<Integer> stepsOfCostly = new CopyOnWriteArrayList<>();
			server.send(chat(says(" word".repeat(200)).then((_) -> stepsOfCostly.add(costly.steps()))));
			assertThat(stepsOfCostly.getLast() - stepsOfCostly.getFirst()).isBetween(1, 40);
		}
	}

	@Test
	void logitsThatAreNotNumbersAreAFaultAndNeverFreeText() {
		Reply reply = server.send(failingIn("", says(DOCUMENT).then((turn) -> {
			if (turn.output().endsWith("Ada")) {
				Arrays.fill(turn.logits(), Float.NaN);
			}
		})));
		assertThat(reply.content()).startsWith("{\"city\":\"Paris\",\"name\":\"Ada\",\"year\":");
		assertThat(reply.fallbacks()).containsExactly("engine_fault /name", "value_filled /year", "closed_early /name");
	}

	private static final class FaultyGrammars extends GrammarCache {

		FaultyGrammars() {
			super(new SchemaProperties(null, null, null, DataSize.ofMegabytes(8)));
		}

		@Override
		public CompiledSchema get(JsonNode schema, GrammarSource source, GrammarOptions options, RepairMode repairs,
				ModelDialect dialect) {
			CompiledSchema real = super.get(schema, source, options, repairs, dialect);
			List<String> failing = List.of(schema.get("title").asString().split(" ", -1));
			Grammar grammar = Mockito.mock(Grammar.class);
			Mockito.when(grammar.newMatcher()).then((_) -> faulty(real.grammar().newMatcher(), failing));
			return new CompiledSchema(real.document(),
					new CachedGrammar(real.repaired(), real.cached().options(), grammar, null, Duration.ZERO));
		}

		private static Matcher faulty(Matcher real, List<String> failing) {
			return (Matcher) Proxy.newProxyInstance(Matcher.class.getClassLoader(), new Class<?>[] { Matcher.class },
					(proxy, method, arguments) -> {
						ENDINGS_ASKED_FOR.addAndGet(method.getName().startsWith("ending") ? 1 : 0);
						boolean there = real.pointer().equals("/name");
						if (there && failing.contains(method.getName())) {
							throw (failing.contains("fatally") && !Thread.currentThread().isVirtual())
									? new OutOfMemoryError("injected") : new IllegalStateException("injected");
						}
						if (there && failing.contains("slowMask") && method.getName().equals("fillMask")) {
							Thread.sleep(50);
						}
						if (there && failing.contains("emptyMask") && method.getName().equals("fillMask")) {
							Arrays.fill((long[]) arguments[0], 0);
							return null;
						}
						Object result = method.invoke(real, arguments);
						return (result instanceof Matcher copy) ? faulty(copy, failing) : result;
					});
		}

	}

}
