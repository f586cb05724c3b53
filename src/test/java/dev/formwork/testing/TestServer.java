package dev.formwork.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

import dev.formwork.FormworkApplication;
import dev.formwork.model.ModelSource;
import dev.formwork.model.hub.TestModels;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.function.SingletonSupplier;

import static org.assertj.core.api.Assertions.assertThat;

/** The whole application on a port of its own, and a client for it. */
public final class TestServer implements AutoCloseable {

	/** It offers to upgrade to HTTP/2, which has hung other servers. */
	private static final HttpClient CLIENT = HttpClient.newHttpClient();

	private static final Supplier<TestServer> SCRIPTED = SingletonSupplier
		.of(() -> start(new ScriptedModels(), "formwork.streams.keep-alive=150ms"));

	private static final Supplier<TestServer> REAL = SingletonSupplier.of(() -> startReal());

	private final ConfigurableApplicationContext context;

	private final int port;

	private TestServer(ConfigurableApplicationContext context) {
		this.context = context;
		this.port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
	}

	/** A server of {@link ScriptedModels} that all tests share. */
	public static TestServer scripted() {
		return SCRIPTED.get();
	}

	/** A server of the smallest real model that all tests share. */
	public static TestServer real() {
		return REAL.get();
	}

	public static TestServer startReal(String... properties) {
		return start(null,
				Stream
					.concat(Stream.of("formwork.models=" + TestModels.SMALLEST, "formwork.backend=jvm"),
							Stream.of(properties))
					.toArray(String[]::new));
	}

	/** Starts a server of its own, with real models if {@code models} is null. */
	public static TestServer start(ModelSource models, String... properties) {
		return new TestServer(application(models).run(arguments(properties)));
	}

	/**
	 * Starts a server of scripted models, which load only once {@code whileLoading}
	 * returns.
	 */
	public static TestServer startHeld(Consumer<TestServer> whileLoading, String... properties) {
		CompletableFuture<Void> gate = new CompletableFuture<>();
		CompletableFuture<TestServer> listening = new CompletableFuture<>();
		SpringApplication application = application(new ScriptedModels(gate));
		application.addListeners((ApplicationListener<?>) (event) -> {
			if (event instanceof ApplicationStartedEvent up) {
				listening.complete(of(up.getApplicationContext()));
			}
		});
		CompletableFuture<?> started = CompletableFuture.runAsync(() -> application.run(arguments(properties)),
				(task) -> Thread.ofPlatform().start(task));
		CompletableFuture.anyOf(listening, started).join();
		whileLoading.accept(listening.join());
		gate.complete(null);
		started.join();
		return listening.join();
	}

	public static SpringApplication application(ModelSource models) {
		SpringApplication application = new SpringApplication(FormworkApplication.class);
		if (models != null) {
			application.addInitializers((GenericApplicationContext context) -> context.registerBean("scriptedModels",
					ModelSource.class, () -> models, (definition) -> definition.setPrimary(true)));
		}
		return application;
	}

	/** A property that a test gives replaces the tests' usual value. */
	public static String[] arguments(String... properties) {
		Map<String, String> byName = new LinkedHashMap<>();
		Stream
			.concat(Stream.of("server.port=0", "server.shutdown=immediate", "logging.level.root=warn"),
					Stream.of(properties))
			.forEach((property) -> byName.put(property.split("=", 2)[0], "--" + property));
		return byName.values().toArray(String[]::new);
	}

	/** For a context whose web server is up, ready or not. */
	public static TestServer of(ConfigurableApplicationContext context) {
		return new TestServer(context);
	}

	public <T> T bean(Class<T> type) {
		return this.context.getBean(type);
	}

	public ScriptedNetwork network(String model) {
		return ((ScriptedModels) bean(ModelSource.class)).network(model);
	}

	public String url(String path) {
		return "http://127.0.0.1:" + this.port + path;
	}

	public Reply send(Request request) {
		return sendAsync(request).join();
	}

	public CompletableFuture<Reply> sendAsync(Request request) {
		HttpRequest.Builder post = post(request.path(), HttpRequest.BodyPublishers.ofString(request.body().toString()));
		return sendAsync((request.key() != null) ? post.header("Authorization", "Bearer " + request.key()) : post);
	}

	public Reply post(String path, String body) {
		return send(post(path, HttpRequest.BodyPublishers.ofString(body)));
	}

	public HttpRequest.Builder post(String path, HttpRequest.BodyPublisher body) {
		return HttpRequest.newBuilder(URI.create(url(path))).header("Content-Type", "application/json").POST(body);
	}

	public Reply get(String path) {
		return send(HttpRequest.newBuilder(URI.create(url(path))));
	}

	/** Sends a request that has no body. */
	public Reply send(String method, String path, String key) {
		HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url(path)))
			.method(method, HttpRequest.BodyPublishers.noBody());
		return send((key != null) ? request.header("Authorization", "Bearer " + key) : request);
	}

	public Reply send(HttpRequest.Builder request) {
		return sendAsync(request).join();
	}

	private CompletableFuture<Reply> sendAsync(HttpRequest.Builder request) {
		return CLIENT.sendAsync(request.timeout(Duration.ofMinutes(2)).build(), HttpResponse.BodyHandlers.ofString())
			.thenApply(TestServer::read);
	}

	/** Sends a request and reads nothing. */
	public Socket open(Request request) {
		byte[] body = request.body().toString().getBytes(StandardCharsets.UTF_8);
		try {
			Socket socket = new Socket(InetAddress.getLoopbackAddress(), this.port);
			String head = "POST " + request.path() + " HTTP/1.1\r\nHost: 127.0.0.1\r\n"
					+ ((request.key() != null) ? "Authorization: Bearer " + request.key() + "\r\n" : "")
					+ "Content-Type: application/json\r\nContent-Length: " + body.length + "\r\n\r\n";
			socket.getOutputStream().write(head.getBytes(StandardCharsets.UTF_8));
			socket.getOutputStream().write(body);
			return socket;
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private static Reply read(HttpResponse<String> response) {
		String type = response.headers().firstValue("Content-Type").orElse("");
		String text = response.body();
		JsonNode json = type.contains("json") ? Request.json(text) : MissingNode.getInstance();
		OpenAiSpecification.check(json);
		List<JsonNode> events = List.of();
		if (type.startsWith("text/event-stream")) {
			events = text.lines()
				.filter((line) -> line.startsWith("data: {"))
				.map((line) -> Request.json(line.substring("data: ".length())))
				.toList();
			events.forEach(OpenAiSpecification::check);
			boolean chunks = !events.getFirst().has("type");
			assertThat(text.endsWith("data: [DONE]\n\n")).as(text).isEqualTo(chunks);
			boolean chat = chunks && !events.getFirst().path("object").asString("").equals("text_completion");
			json = chat ? ChatStreams.join(events) : events.getFirst().has("message") ? MessageStreams.join(events)
					: events.getLast().path("response");
		}
		return new Reply(response.statusCode(), response.headers(), text, json, events);
	}

	@Override
	public void close() {
		this.context.close();
	}

}
