package dev.formwork.deployment;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

import dev.formwork.testing.Request;
import tools.jackson.databind.JsonNode;

/**
 * A port on loopback, and a client for it that never sends a POST twice.
 *
 * @param authorization the header that each request carries, unless it is empty
 */
public record Address(int port, String authorization) {

	private static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	/**
	 * Below the ports that the system hands out, which would be taken during a restart.
	 */
	private static final AtomicInteger NEXT_PORT = new AtomicInteger(
			ThreadLocalRandom.current().nextInt(20_000, 30_000));

	public static Address free() {
		while (true) {
			try (var listener = new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
				return new Address(listener.getLocalPort(), "");
			}
			catch (IOException _) {
				// It is taken.
			}
		}
	}

	Address asAdmin(String password) {
		return as(
				"Basic " + Base64.getEncoder().encodeToString(("admin:" + password).getBytes(StandardCharsets.UTF_8)));
	}

	Address as(String authorization) {
		return new Address(this.port, authorization);
	}

	public HttpResponse<String> get(String path) throws IOException, InterruptedException {
		return send(to(path));
	}

	JsonNode json(String path) throws IOException, InterruptedException {
		return Request.json(get(path).body());
	}

	/** 0 while nothing listens. */
	public int probe(String name) throws InterruptedException {
		try {
			return get("/actuator/health/" + name).statusCode();
		}
		catch (IOException _) {
			return 0;
		}
	}

	public boolean isReady() throws InterruptedException {
		return probe("readiness") == 200;
	}

	/**
	 * Returns once the reply's headers have come. Closing its body closes the connection.
	 */
	HttpResponse<InputStream> open(Request request) throws IOException, InterruptedException {
		return CLIENT.send(post(request).build(), BodyHandlers.ofInputStream());
	}

	Answer ask(Request request) throws IOException, InterruptedException {
		return Answer.read(open(request));
	}

	HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
		return CLIENT.send(request.build(), BodyHandlers.ofString());
	}

	HttpRequest.Builder post(Request request) {
		return post(request.path(), request.body().toString());
	}

	HttpRequest.Builder post(String path, String body) {
		return to(path).header("Content-Type", "application/json").POST(BodyPublishers.ofString(body));
	}

	HttpRequest.Builder to(String path) {
		HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + this + path))
			.timeout(Program.PATIENCE);
		return this.authorization.isEmpty() ? request : request.header("Authorization", this.authorization);
	}

	@Override
	public String toString() {
		return "127.0.0.1:" + this.port;
	}

}
