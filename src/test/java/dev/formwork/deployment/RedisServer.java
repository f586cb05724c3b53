package dev.formwork.deployment;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import dev.formwork.InstalledTools;

import static org.assertj.core.api.Assertions.assertThat;

/** A real {@code redis-server} on loopback, with the settings of the Compose file. */
public final class RedisServer implements AutoCloseable {

	private final Path folder;

	private final Address address = Address.free();

	private Program program;

	/**
	 * @param folder has the secrets that {@code docker/make-secrets} writes, or gets them
	 */
	public RedisServer(Path folder) throws IOException, InterruptedException {
		this.folder = folder;
		assertThat(new Program(folder, Map.of(),
				List.of(Path.of("docker/make-secrets").toAbsolutePath().toString(), "secrets"))
			.awaitExit()).isZero();
		Files.writeString(folder.resolve("redis.conf"),
				Files.readString(Path.of("docker/redis.conf"))
					.replace("/etc/formwork", folder.toString())
					.replace("/data", folder.toString()));
		start();
	}

	public void start() throws IOException {
		this.program = new Program(this.folder, Map.of(),
				List.of(InstalledTools.require("deployment/bin/redis-server").toString(), "redis.conf", "--bind",
						"127.0.0.1", "--port", String.valueOf(this.address.port())));
		this.program.await(() -> this.program.output().contains("Ready to accept connections"));
	}

	/** Lets it save what it has, as Docker does. */
	public void stop() throws IOException, InterruptedException {
		this.program.terminate();
		this.program.awaitExit();
	}

	public String url() {
		return "redis://" + this.address;
	}

	public String password() throws IOException {
		return Files.readString(this.folder.resolve("secrets/spring.data.redis.password"));
	}

	/** Runs a command with {@code redis-cli}, and returns what that prints. */
	public String command(String... words) throws IOException, InterruptedException {
		List<String> command = new ArrayList<>(List.of(InstalledTools.require("deployment/bin/redis-cli").toString(),
				"-p", String.valueOf(this.address.port())));
		command.addAll(List.of(words));
		try (Program client = new Program(this.folder, Map.of("REDISCLI_AUTH", password()), command)) {
			client.awaitExit();
			return client.output().strip();
		}
	}

	@Override
	public void close() {
		this.program.close();
	}

}
