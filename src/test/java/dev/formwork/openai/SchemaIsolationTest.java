package dev.formwork.openai;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;

import com.sun.net.httpserver.HttpServer;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Every address leads to a real schema that allows nothing, so reading one would change
 * the reply. The host among them also counts its requests.
 */
class SchemaIsolationTest {

	private static final byte[] NOTHING = "{\"not\": {}}".getBytes(StandardCharsets.UTF_8);

	private static final AtomicInteger REQUESTS = new AtomicInteger();

	@TempDir
	static Path folder;

	private static HttpServer host;

	private final TestServer server = TestServer.scripted();

	@BeforeAll
	static void publish() throws IOException {
		host = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
		host.createContext("/", (exchange) -> {
			REQUESTS.incrementAndGet();
			exchange.sendResponseHeaders(200, NOTHING.length);
			exchange.getResponseBody().write(NOTHING);
			exchange.close();
		});
		host.start();
		Files.write(folder.resolve("nothing.json"), NOTHING);
		try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve("schemas.jar")))) {
			jar.putNextEntry(new JarEntry("nothing.json"));
			jar.write(NOTHING);
		}
		for (String address : addresses().toList()) {
			try (var content = address.startsWith("classpath:")
					? SchemaIsolationTest.class.getResourceAsStream(address.substring("classpath:".length()))
					: URI.create(address).toURL().openStream()) {
				assertThat(content).asString(StandardCharsets.UTF_8).contains("\"not\"");
			}
		}
		assertThat(REQUESTS.getAndSet(0)).isOne();
	}

	@AfterAll
	static void withdraw() {
		host.stop(0);
	}

	@AfterEach
	void nothingWasFetched() {
		assertThat(REQUESTS).hasValue(0);
	}

	static Stream<String> addresses() {
		return Stream.of("http://127.0.0.1:" + host.getAddress().getPort() + "/nothing.json",
				folder.resolve("nothing.json").toUri().toString(),
				"jar:" + folder.resolve("schemas.jar").toUri() + "!/nothing.json",
				"classpath:/dev/formwork/openai/nothing.json");
	}

	@ParameterizedTest
	@MethodSource("addresses")
	void aReferenceToAnAddressLeadsNowhere(String address) {
		String relative = "{\"$id\": \"%s\", \"$ref\": \"nothing.json\"}"
			.formatted(address.replace("nothing.json", "base.json"));
		for (String schema : Stream
			.concat(Stream.of(relative),
					Stream.of("$ref", "$dynamicRef", "$recursiveRef")
						.map((keyword) -> "{\"%s\": \"%s\"}".formatted(keyword, address)))
			.toList()) {
			for (Reply reply : new Reply[] { this.server.send(Request.chat("hi").schema(schema)),
					this.server.send(Request.chat("hi").tool("act", schema)),
					this.server.post("/v1/schemas/check", "{\"schema\": " + schema + "}") }) {
				assertThat(reply.status()).as(schema).isEqualTo(400);
				assertThat(reply.json().at("/error/message").asString()).contains("leads nowhere");
			}
		}
	}

	@ParameterizedTest
	@MethodSource("addresses")
	void neitherTheGrammarNorTheValidatorReadsAnAddressThatIsOnlyAName(String address) {
		String schema = """
				{"$schema": "%1$s", "$vocabulary": {"%1$s": true}, "type": "object", "required": ["a"],
				 "properties": {"a": {"$ref": "%1$s"}, "b": {"enum": [{"$ref": "%1$s", "$schema": "%1$s", "$id": "%1$s"}]}},
				 "$defs": {"own": {"$id": "%1$s", "type": "integer"}, "unused": {"$ref": "%1$s?other"}}}"""
			.formatted(address);
		Reply reply = this.server.send(Request.chat(Script.says("{\"a\":1}")).schema(schema));
		assertThat(reply.content()).isEqualTo("{\"a\":1}");
		assertThat(reply.valid()).isTrue();
	}

}
