package dev.formwork.generation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

import dev.formwork.model.hub.TestModels;
import dev.formwork.testing.Reply;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static dev.formwork.testing.Request.chat;
import static org.assertj.core.api.Assertions.assertThat;

/** A second model that can never load. */
class UnusableModelTest {

	@Test
	void itIsLeftOffTheListAndItsErrorIsLasting(@TempDir Path unknown, @TempDir Path empty) throws IOException {
		Files.writeString(unknown.resolve("config.json"), "{\"model_type\": \"mamba\"}");
		Files.copy(TestModels.smallest().resolve("config.json"), empty.resolve("config.json"));
		try (TestServer server = TestServer.startReal(
				"formwork.models=" + String.join(",", TestModels.SMALLEST, unknown.toString(), empty.toString()))) {
			assertThat(server.get("/v1/models").json().findValuesAsString("id")).as("the start reads only the config")
				.containsExactly(TestModels.SMALLEST, empty.toString());
			Map.of(unknown, "'mamba'", empty, "tokenizer.json is missing").forEach((folder, cause) -> {
				Reply reply = server.send(chat("Hello").model(folder.toString()));
				assertThat(reply.error(500, "model_unusable", null)).contains(cause);
				assertThat(reply.header("Retry-After")).isNull();
				assertThat(reply.header("x-should-retry")).isEqualTo("false");
			});
			assertThat(server.get("/v1/models").json().findValuesAsString("id")).containsExactly(TestModels.SMALLEST);
		}
	}

}
