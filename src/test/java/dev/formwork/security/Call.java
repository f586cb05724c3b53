package dev.formwork.security;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpHeaders;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.TestServer;
import tools.jackson.databind.node.MissingNode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/** A request written to the socket as it is given, with any Host and any path. */
final class Call {

	private final Map<String, String> headers = new LinkedHashMap<>();

	private final String method;

	private final String path;

	private final String body;

	Call(String method, String path, String body) {
		this.method = method;
		this.path = path;
		this.body = body;
		with("Content-Length", String.valueOf(body.getBytes(UTF_8).length));
	}

	static Call get(String path) {
		return new Call("GET", path, "");
	}

	static Call post(String path, String json) {
		return new Call("POST", path, json).with("Content-Type", "application/json");
	}

	static Call post(Request request) {
		return post(request.path(), request.body().toString());
	}

	static Call login(String password, String next) {
		return new Call("POST", "/admin/login", "username=admin&password=%s&next=%s"
			.formatted(URLEncoder.encode(password, UTF_8), URLEncoder.encode(next, UTF_8)))
			.with("Content-Type", "application/x-www-form-urlencoded");
	}

	static String base64(String user, String password) {
		return Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
	}

	Call with(String header, String value) {
		this.headers.put(header, value);
		return this;
	}

	Call key(String key) {
		return with("Authorization", "Bearer " + key);
	}

	Call basic(String user, String password) {
		return with("Authorization", "Basic " + base64(user, password));
	}

	Call asAdmin() {
		return basic("admin", GuardedServer.PASSWORD);
	}

	/** Sends back the cookie that a login set. */
	Call session(Reply login) {
		return with("Cookie", login.header("Set-Cookie").split(";", 2)[0]);
	}

	Reply to(TestServer server) {
		return to(URI.create(server.url("")).getPort());
	}

	Reply to(int port) {
		this.headers.putIfAbsent("Host", "127.0.0.1:" + port);
		StringBuilder text = new StringBuilder(this.method + " " + this.path + " HTTP/1.1\r\nConnection: close\r\n");
		this.headers.forEach((name, value) -> text.append(name).append(": ").append(value).append("\r\n"));
		try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
			socket.setSoTimeout(60_000);
			socket.getOutputStream().write((text + "\r\n" + this.body).getBytes(UTF_8));
			return read(new String(socket.getInputStream().readAllBytes(), ISO_8859_1));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private static Reply read(String response) {
		String[] headAndBody = response.split("\r\n\r\n", 2);
		Map<String, List<String>> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
		headAndBody[0].lines()
			.skip(1)
			.map((line) -> line.split(": ", 2))
			.forEach((field) -> fields.computeIfAbsent(field[0], (_) -> new ArrayList<>()).add(field[1]));
		HttpHeaders headers = HttpHeaders.of(fields, (_, _) -> true);
		String bytes = fields.containsKey("Transfer-Encoding") ? joinChunks(headAndBody[1]) : headAndBody[1];
		String text = new String(bytes.getBytes(ISO_8859_1), UTF_8);
		boolean json = headers.firstValue("Content-Type").orElse("").contains("json");
		return new Reply(Integer.parseInt(response.split(" ", 3)[1]), headers, text,
				json ? Request.json(text) : MissingNode.getInstance(), List.of());
	}

	private static String joinChunks(String chunks) {
		StringBuilder joined = new StringBuilder();
		for (int at = 0; at < chunks.length();) {
			int start = chunks.indexOf("\r\n", at) + 2;
			int end = start + Integer.parseInt(chunks.substring(at, start).strip(), 16);
			joined.append(chunks, start, end);
			at = end + 2;
		}
		return joined.toString();
	}

}
