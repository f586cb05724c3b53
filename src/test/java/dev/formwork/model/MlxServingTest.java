package dev.formwork.model;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import dev.formwork.model.hub.TestModels;
import dev.formwork.tensor.mlx.Mlx;
import dev.formwork.tensor.mlx.Shim;
import dev.formwork.tensor.mlx.TestMlx;
import dev.formwork.testing.LogLevels;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.awaitility.Awaitility.await;

/** The whole server on MLX. */
class MlxServingTest {

	private static final String PERSON = """
			{"type": "object", "properties": {"name": {"type": "string", "maxLength": 12}, "age": {"type": "integer"}},
			"required": ["name", "age"]}""";

	/** The keys and values of the tiny model's one layer, for up to 256 tokens. */
	private static final long CACHE_BYTES = 2L * 256 * TinyModel.WIDTH * Float.BYTES;

	private static final int CACHES = 12;

	@TempDir
	Path folder;

	@Test
	void theRealModelAnswersAsItDoesOnTheJvm() {
		Request request = Request.chat("Extract the person: Ada is 36.")
			.schema(PERSON)
			.constraint("describe_schema", false);
		try (TestServer server = TestServer.start(null, "formwork.models=" + TestModels.SMALLEST,
				"formwork.backend=mlx", "formwork.mlx.library=" + TestMlx.load().file())) {
			Reply reply = server.send(request);
			assertThat(reply.finishReason()).isEqualTo("stop");
			assertThat(reply.content()).contains("Ada", "36").isEqualTo(TestServer.real().send(request).content());
			assertThat(server.get("/actuator/info").json().at("/formwork/backend").asString()).isEqualTo("mlx");
		}
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void withoutTheLibraryTheStartEndsInOneMessage(CapturedOutput output) {
		assertThatRuntimeException()
			.isThrownBy(() -> TestServer.start(null, "formwork.backend=mlx", "formwork.mlx.library=" + this.folder));
		assertThat(output).containsPattern("Description:\\s+formwork.backend is mlx, but .* does not exist")
			.doesNotContain("Caused by");
	}

	/**
	 * An idle server holds its weights and a prefix cache that the budget bounds. One
	 * handle lost by any kind of request would be a hundred by the end.
	 */
	@Test
	void memoryAndHandlesStayFlatOverAThousandRequests() throws IOException {
		Path library = TestMlx.load().file();
		Shim shim = library.getFileName().toString().startsWith("shim") ? Shim.copyTo(this.folder) : null;
		Mlx mlx = Mlx.load((shim != null) ? shim.file() : library);
		try (TestServer server = TestServer.start(null,
				"formwork.models=" + TinyModel.write(this.folder.resolve("model")), "formwork.backend=mlx",
				"formwork.mlx.library=" + mlx.file(), "formwork.scheduler.kv-budget=" + CACHES * CACHE_BYTES + "B");
				var _ = LogLevels.set("dev.formwork", LogLevel.OFF)) {
			Mlx.Memory atStart = mlx.memory();
			for (int round = 0; round < 100; round++) {
				sendTenRequests(server, round, shim);
				await().pollInterval(Duration.ofMillis(5)).during(Duration.ofMillis(15)).untilAsserted(() -> {
					assertThat(mlx.memory().liveHandles() - atStart.liveHandles()).isBetween(0L, 2L * CACHES);
					assertThat(mlx.memory().active() - atStart.active()).isLessThanOrEqualTo(2 * CACHES * CACHE_BYTES);
				});
			}
		}
	}

	/** One request fails, two are abandoned, and seven run as a batch beside those. */
	private static void sendTenRequests(TestServer server, int round, Shim shim) throws IOException {
		Request request = Request.chat("hi ".repeat(round % 30) + round).with("max_tokens", 40);
		if (shim != null) {
			shim.failing(List.of("mlx_sigmoid", "mlx_async_eval", "mlx_eval").get(round % 3));
			assertThat(server.send(request).status()).isEqualTo(500);
			shim.mended();
		}
		else {
			assertThat(server.send(request.schema("{\"type\": 7}")).status()).isEqualTo(400);
		}
		Request endless = request.streamed(true).with("max_tokens", 100_000).with("logit_bias", Map.of("120", 100));
		try (Socket first = server.open(endless); Socket second = server.open(endless)) {
			List<CompletableFuture<Reply>> replies = new ArrayList<>();
			for (int i = 0; i < 7; i++) {
				replies.add(server.sendAsync(request.streamed(i % 2 == 0)
					.schema("{\"type\": \"array\", \"items\": {\"type\": \"boolean\"}}")
					.constraint("describe_schema", false)
					.with("max_tokens", 6 + i)));
			}
			assertThat(replies).allSatisfy((reply) -> assertThat(reply.join().valid()).isTrue());
			assertThat(List.of(first, second))
				.allSatisfy((socket) -> assertThat(socket.getInputStream().read()).isEqualTo('H'));
		}
	}

}
