package dev.formwork.model.hub;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

import com.sun.net.httpserver.HttpHandler;
import dev.formwork.deployment.Address;
import dev.formwork.deployment.Program;
import dev.formwork.model.TinyModel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;

/** What an operator sees of the packaged jar when its download goes wrong. */
class DownloadIT {

	private static final String WEIGHTS = "model.safetensors";

	private static final int SENT = 20_000;

	private final Address address = Address.free();

	@TempDir
	Path folder;

	@Test
	void aCorruptDownloadEndsInOneMessageAndAStoppedOneResumes() throws Exception {
		try (MockHub hub = new MockHub()) {
			for (File file : TinyModel.write(this.folder.resolve("published")).toFile().listFiles()) {
				hub.files.put(file.getName(), Files.readAllBytes(file.toPath()));
			}
			byte[] weights = hub.files.get(WEIGHTS);
			HttpHandler working = hub.weights;

			hub.weights = (exchange) -> MockHub.send(exchange, 200, new byte[weights.length]);
			try (Program jar = start(hub)) {
				assertThat(jar.awaitExit()).isEqualTo(1);
				assertThat(jar.output()).containsOnlyOnce("wrong hash").doesNotContain("\tat ");
			}

			hub.weights = (exchange) -> {
				exchange.sendResponseHeaders(200, weights.length);
				exchange.getResponseBody().write(weights, 0, SENT);
				exchange.getResponseBody().flush();
			};
			try (Program jar = start(hub)) {
				jar.await(() -> this.address.probe("liveness") == 200
						&& this.address.get("/actuator/health").body().contains("\"bytes_done\":" + SENT));
				assertThat(this.address.probe("readiness")).isEqualTo(503);
				jar.terminate();
				jar.awaitExit();
				assertThat(jar.output()).doesNotContain("\tat ");
			}

			hub.weights = working;
			try (Program jar = start(hub).whenReady(this.address)) {
				assertThat(jar.output()).contains("resuming after 20.0 kB");
				assertThat(hub.requests.getLast().range()).isEqualTo("bytes=" + SENT + "-");
			}
		}
	}

	private Program start(MockHub hub) throws IOException {
		return Program.formwork(this.folder,
				Map.of("HF_HOME", this.folder.toString(), "HF_ENDPOINT", hub.address(), "no_proxy", "*"), this.address,
				"formwork.models=acme/tiny");
	}

}
