package dev.formwork.model.hub;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import tools.jackson.databind.json.JsonMapper;

/**
 * A hub on loopback with one model, {@code acme/tiny}. Like the real one, it lists files
 * in pages and redirects weights to a second server.
 */
final class MockHub implements AutoCloseable {

	static final String COMMIT = "c0ffee".repeat(6) + "0123";

	private static final int PAGE_SIZE = 4;

	final Map<String, byte[]> files = new ConcurrentSkipListMap<>();

	/** Entries of the listing that replace the true ones, by name. */
	final Map<String, Map<String, Object>> listed = new ConcurrentHashMap<>();

	final List<Request> requests = new CopyOnWriteArrayList<>();

	volatile HttpHandler api = this::answer;

	volatile HttpHandler weights = (exchange) -> sendFile(exchange, Integer.MAX_VALUE);

	private final HttpServer storage = start((exchange) -> this.weights.handle(exchange), true);

	private final HttpServer hub = start((exchange) -> this.api.handle(exchange), false);

	MockHub() throws IOException {
	}

	String address() {
		return address(this.hub);
	}

	void answer(HttpExchange exchange) throws IOException {
		String path = exchange.getRequestURI().getRawPath();
		if (path.matches("/api/models/acme/tiny/revision/(main|refs%2Fpr%2F1|" + COMMIT + ")")) {
			send(exchange, 200, JsonMapper.shared().writeValueAsBytes(Map.of("sha", COMMIT)));
		}
		else if (path.equals("/api/models/acme/tiny/tree/" + COMMIT)) {
			String query = exchange.getRequestURI().getQuery();
			int skip = query.startsWith("cursor=") ? Integer.parseInt(query.substring(7)) : 0;
			if (skip + PAGE_SIZE < this.files.size()) {
				exchange.getResponseHeaders()
					.add("Link", "<%s%s?cursor=%d>; rel=\"next\"".formatted(address(), path, skip + PAGE_SIZE));
			}
			send(exchange, 200, JsonMapper.shared()
				.writeValueAsBytes(this.files.keySet().stream().skip(skip).limit(PAGE_SIZE).map(this::entry).toList()));
		}
		else if (path.endsWith(".safetensors")) {
			exchange.getResponseHeaders().add("Location", address(this.storage) + path + "?signature=1");
			send(exchange, 302, new byte[0]);
		}
		else if (path.startsWith("/acme/tiny/resolve/" + COMMIT)) {
			sendFile(exchange, Integer.MAX_VALUE);
		}
		else {
			send(exchange, 404, new byte[0]);
		}
	}

	/**
	 * Sends the range that was asked for, and cuts the connection after so many bytes.
	 */
	void sendFile(HttpExchange exchange, int cutAfter) throws IOException {
		byte[] content = this.files.get(exchange.getRequestURI().getPath().split(COMMIT + "/", 2)[1]);
		String range = exchange.getRequestHeaders().getFirst("Range");
		byte[] rest = Arrays.copyOfRange(content, (range != null) ? Integer.parseInt(range.replaceAll("\\D", "")) : 0,
				content.length);
		exchange.sendResponseHeaders((range != null) ? 206 : 200, rest.length);
		exchange.getResponseBody().write(rest, 0, Math.min(cutAfter, rest.length));
		exchange.getResponseBody().flush();
		if (cutAfter < rest.length) {
			throw new IOException("The server closes the connection of a handler that fails");
		}
		exchange.close();
	}

	static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
		exchange.sendResponseHeaders(status, (body.length > 0) ? body.length : -1);
		exchange.getResponseBody().write(body);
		exchange.close();
	}

	String hash(String name) {
		byte[] content = this.files.get(name);
		try {
			MessageDigest digest = MessageDigest.getInstance(name.endsWith(".safetensors") ? "SHA-256" : "SHA-1");
			if (!name.endsWith(".safetensors")) {
				digest.update(("blob " + content.length + "\0").getBytes(StandardCharsets.UTF_8));
			}
			return HexFormat.of().formatHex(digest.digest(content));
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException(ex);
		}
	}

	private Map<String, Object> entry(String name) {
		int size = this.files.get(name).length;
		return name.endsWith(".safetensors")
				? Map.of("path", name, "oid", "0".repeat(40), "size", size, "lfs",
						this.listed.getOrDefault(name, Map.of("oid", hash(name), "size", size)))
				: Map.of("path", name, "oid", hash(name), "size", size);
	}

	private HttpServer start(HttpHandler handler, boolean isStorage) throws IOException {
		HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
		server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
		server.createContext("/", (exchange) -> {
			this.requests.add(new Request(isStorage, exchange.getRequestHeaders().getFirst("Authorization"),
					exchange.getRequestHeaders().getFirst("Range")));
			handler.handle(exchange);
		});
		server.start();
		return server;
	}

	private static String address(HttpServer server) {
		return "http://localhost:" + server.getAddress().getPort();
	}

	@Override
	public void close() {
		this.hub.stop(0);
		this.storage.stop(0);
	}

	record Request(boolean toStorage, String authorization, String range) {
	}

}
