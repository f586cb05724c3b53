package dev.formwork.deployment;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import dev.formwork.InstalledTools;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The services of {@code docker/compose.yaml} as processes on loopback. They read the
 * files that the containers do, with only addresses and paths changed.
 */
final class Stack implements AutoCloseable {

	private final Path folder;

	private final String model;

	private final List<Program> programs = new ArrayList<>();

	private final Address api = Address.free();

	private final List<Replica> replicas = List.of(new Replica("replica-a"), new Replica("replica-b"));

	private Program nginx;

	private RedisServer redis;

	Stack(Path folder, String model) {
		this.folder = folder;
		this.model = model;
	}

	void start() throws IOException, InterruptedException {
		String nginx = InstalledTools.require("deployment/sbin/nginx").toString();
		this.redis = new RedisServer(this.folder);
		Files.copy(Path.of("config/application-production.yaml"), this.folder.resolve("application-production.yaml"));
		for (Replica replica : this.replicas) {
			replica.start();
		}
		Path settings = copy("docker/nginx.conf", Map.of("listen 8080", "listen " + this.api, "listen 8081",
				"listen " + this.replicas.get(0).front, "listen 8082", "listen " + this.replicas.get(1).front));
		// Started by root, the workers would become a user who cannot enter the folder.
		String user = System.getProperty("user.name").equals("root") ? " user root;" : "";
		this.nginx = run(nginx, "-p", this.folder.toString(), "-e", "stderr", "-c", settings.toString(), "-g",
				"daemon off;" + user);
		this.replicas.forEach(Replica::awaitReady);
		this.nginx.whenReady(this.api);
	}

	Program startPrometheus(Address address) throws IOException {
		String prometheus = InstalledTools.require("deployment/usr/bin/prometheus").toString();
		Files.copy(Path.of("config/alerts.yaml"), this.folder.resolve("alerts.yaml"));
		Path settings = copy("docker/prometheus.yaml", Map.of("/etc/formwork", this.folder.toString(), "15s", "1s"));
		return run(prometheus, "--config.file=" + settings, "--web.listen-address=" + address,
				"--storage.tsdb.path=metrics");
	}

	/** The balanced port, with the API key. */
	Address api() throws IOException {
		return this.api.as("Bearer " + secret("api-keys"));
	}

	List<Replica> replicas() {
		return this.replicas;
	}

	String nginxLog() throws IOException {
		return this.nginx.output();
	}

	String secret(String name) throws IOException {
		return Files.readString(this.folder.resolve("secrets/formwork.security." + name));
	}

	private Path copy(String file, Map<String, String> changes) throws IOException {
		String text = Files.readString(Path.of(file));
		for (Map.Entry<String, String> change : changes.entrySet()) {
			assertThat(text).contains(change.getKey());
			text = text.replace(change.getKey(), change.getValue());
		}
		for (Replica replica : this.replicas) {
			text = text.replace(replica.name + ":8080", replica.own.toString());
		}
		return Files.writeString(this.folder.resolve(Path.of(file).getFileName()), text);
	}

	private Program run(String... command) throws IOException {
		this.programs.add(new Program(this.folder, Map.of(), List.of(command)));
		return this.programs.getLast();
	}

	@Override
	public void close() {
		this.programs.forEach(Program::close);
		Optional.ofNullable(this.redis).ifPresent(RedisServer::close);
	}

	final class Replica {

		private final String name;

		private final Address own = Address.free();

		private final Address front = Address.free();

		private final List<Program> lives = new ArrayList<>();

		private Replica(String name) {
			this.name = name;
		}

		String name() {
			return this.name;
		}

		/** The replica's port on nginx, with the admin's login. */
		Address admin() throws IOException {
			return this.front.asAdmin(secret("admin-password"));
		}

		Program process() {
			return this.lives.getLast();
		}

		void start() throws IOException {
			Map<String, String> environment = Map.of("SPRING_PROFILES_ACTIVE", "production", "SECRETS_FOLDER",
					Stack.this.folder + "/secrets", "FORMWORK_REPLICA", this.name, "FORMWORK_MODELS", Stack.this.model,
					"SPRING_DATA_REDIS_URL", Stack.this.redis.url());
			this.lives.add(Program.formwork(Stack.this.folder, environment, this.own, "formwork.threads=1"));
			Stack.this.programs.add(process());
		}

		void awaitReady() {
			process().whenReady(this.own);
		}

		/** From all its starts. */
		String log() throws IOException {
			StringBuilder log = new StringBuilder();
			for (Program life : this.lives) {
				log.append(life.output());
			}
			return log.toString();
		}

	}

}
