package dev.formwork.deployment;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

import dev.formwork.model.TinyModel;
import dev.formwork.testing.Request;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A copy of the jar, alone in a folder outside the checkout, started without the vector
 * flag.
 */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It has no SIGTERM")
class PackagedJarIT {

	private static final Pattern LINK = Pattern.compile("(?:href|src)=\"(/[^\"]*)\"");

	private static final int EXIT_AFTER_SIGTERM = 128 + 15;

	private static final int LETTERS = 30_000;

	private final Address address = Address.free();

	private Path folder;

	@BeforeEach
	void copyTheJar(@TempDir Path temporary) throws IOException {
		this.folder = Files.createDirectory(temporary.resolve("a folder"));
		Files.copy(Path.of(Program.JAR), this.folder.resolve("formwork.jar"));
		TinyModel.write(this.folder.resolve("model"));
	}

	@Test
	void itServesAllOfItselfOnTheFastPathAndFinishesItsDocumentsAfterSigterm() throws Exception {
		try (Program jar = start(Map.of(), "-Dformwork.shutdown.drain-time=10m")) {
			assertThat(jar.output()).contains("Starting again as", "-bit vectors");
			assertThat(this.address.json("/actuator/info").at("/formwork/backend").asString()).isEqualTo("jvm");
			assertThat(linksFrom("/admin", "/admin/playground")).contains("/admin/requests", "/swagger-ui.html")
				.anyMatch((link) -> link.startsWith("/webjars/"))
				.anyMatch((link) -> link.startsWith("/admin/assets/"))
				.allSatisfy((link) -> assertThat(this.address.get(link).statusCode()).as(link).isIn(200, 302));
			assertThat(this.address.get("/swagger-ui/index.html").body()).contains("swagger-ui-bundle.js");
			assertThat(this.address.get("/v3/api-docs").body()).contains("/v1/chat/completions");

			// The first fills the batch but for one place, so the last has to wait for
			// the second.
			HttpResponse<InputStream> holder = this.address.open(Answer.endless().streamed(true));
			HttpResponse<InputStream> running = this.address.open(letters(LETTERS));
			HttpResponse<InputStream> waiting = this.address.open(Answer.digits(10).streamed(true));
			jar.terminate();
			jar.await(() -> this.address.probe("readiness") == 503);
			jar.await(() -> jar.output().contains("Stopping"));
			assertThat(jar.output()).contains("open requests (3)");
			assertThat(this.address.probe("liveness")).isEqualTo(200);
			assertThat(this.address.ask(Answer.digits(1)).ending()).isEqualTo("503 server_stopping");
			Answer finished = Answer.read(running);
			assertThat(finished.ending()).isEqualTo("stop");
			assertThat(Request.json(finished.content()).asString()).hasSize(LETTERS);
			assertThat(Answer.read(waiting)).matches((answer) -> answer.hasAllOf(10));
			ProcessHandle child = jar.handle().children().findFirst().orElseThrow();
			holder.body().close();
			assertThat(jar.awaitExit()).isEqualTo(EXIT_AFTER_SIGTERM);
			assertThat(child.isAlive()).isFalse();
		}
	}

	@Test
	void theLauncherShowsNoSecretAndItsChildEndsWithIt() throws Exception {
		Files.writeString(this.folder.resolve("options"), "-Dformwork.security.api-keys=secret-key");
		Map<String, String> environment = Map.of("JAVA_TOOL_OPTIONS", "-Dformwork.replica='from a variable'");
		try (Program jar = start(environment, "@options", "-Dformwork.security.admin-password=secret-word",
				"-Dformwork.shutdown.drain-time=0s", "-Djava.io.tmpdir=.")) {
			ProcessHandle child = jar.handle().children().findFirst().orElseThrow();
			assertThat(child.info().commandLine().orElseThrow()).contains(Program.VECTOR_FLAG).doesNotContain("secret");
			assertThat(this.folder).isDirectoryNotContaining("glob:**.args");
			assertThat(this.address.ask(Answer.digits(1)).ending()).startsWith("401");
			assertThat(this.address.get("/actuator/info").statusCode()).isEqualTo(401);

			HttpResponse<InputStream> running = this.address.as("Bearer secret-key").open(letters(0));
			Address admin = this.address.asAdmin("secret-word");
			jar.await(() -> admin.json("/actuator/decoding").at("/requests/0/tokens").asInt(0) > 1);
			jar.handle().destroyForcibly();
			Answer closed = Answer.read(running);
			assertThat(closed.ending()).isEqualTo("length");
			assertThat(Request.json(closed.content()).isString()).isTrue();
			assertThat(closed.replica()).isEqualTo("from a variable");
			child.onExit().get(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
			assertThat(jar.output()).doesNotContain("secret-").containsOnlyOnce("Picked up JAVA_TOOL_OPTIONS");
		}
	}

	/**
	 * A stream of a string, which the model would go on with for ever if its length is 0.
	 */
	private static Request letters(int length) {
		String bounds = (length > 0) ? ", \"maxLength\": " + length : "";
		return Request.chat("Write.")
			.schema("{\"type\": \"string\"" + bounds + "}")
			.with("logit_bias", Map.of(String.valueOf((int) 'x'), 100))
			.with("max_tokens", 3_000_000)
			.streamed(true);
	}

	private Program start(Map<String, String> environment, String... options) throws IOException {
		List<String> command = new ArrayList<>(List.of(Program.JAVA));
		command.addAll(List.of(options));
		command
			.addAll(List.of("-jar", "formwork.jar", "--server.port=" + this.address.port(), "--formwork.models=model",
					"--formwork.backend=jvm", "--formwork.threads=1", "--formwork.scheduler.batch-size=2"));
		return new Program(this.folder, environment, command).whenReady(this.address);
	}

	private Set<String> linksFrom(String... pages) throws IOException, InterruptedException {
		Set<String> links = new TreeSet<>();
		for (String page : pages) {
			LINK.matcher(this.address.get(page).body()).results().forEach((link) -> links.add(link.group(1)));
		}
		return links;
	}

}
