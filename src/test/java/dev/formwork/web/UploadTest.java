package dev.formwork.web;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPOutputStream;

import dev.formwork.generation.LimitProperties;
import dev.formwork.generation.MemoryLedger;
import dev.formwork.testing.Reply;
import dev.formwork.testing.TestServer;
import jakarta.servlet.ServletInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.mock.web.DelegatingServletInputStream;
import org.springframework.mock.web.MockHttpServletRequest;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class UploadTest {

	private final TestServer server = TestServer.scripted();

	private final byte[] hello = chat(says("Grüße")).body().toString().getBytes(StandardCharsets.UTF_8);

	private final AtomicLong clock = new AtomicLong();

	private static byte[] gzip(byte[] bytes) throws IOException {
		ByteArrayOutputStream packed = new ByteArrayOutputStream();
		try (GZIPOutputStream output = new GZIPOutputStream(packed)) {
			output.write(bytes);
		}
		return packed.toByteArray();
	}

	private Reply send(byte[] body, String encoding) {
		return this.server.send(this.server.post("/v1/chat/completions", BodyPublishers.ofByteArray(body))
			.header("Content-Encoding", encoding));
	}

	@ParameterizedTest
	@ValueSource(strings = { "gzip", "GZip", "x-gzip", "identity, gzip" })
	void aGzippedBodyIsRead(String encoding) throws IOException {
		assertThat(send(gzip(this.hello), encoding).content()).isEqualTo("Grüße");
	}

	@ParameterizedTest
	@ValueSource(strings = { "identity", "UTF-8", "utf8" })
	void anEncodingThatIsNoCompressionIsIgnored(String encoding) {
		assertThat(send(this.hello, encoding).content()).isEqualTo("Grüße");
	}

	@Test
	void gzipMayComeInSeveralMembers() throws IOException {
		assertThat(send(inTwoMembersAround(3), "gzip").content()).isEqualTo("Grüße");
		assertThat(send(inTwoMembersAround(100_000), "gzip").status()).isIn(200, 400);
	}

	private byte[] inTwoMembersAround(int emptyMembers) throws IOException {
		ByteArrayOutputStream body = new ByteArrayOutputStream();
		body.writeBytes(gzip(Arrays.copyOf(this.hello, 10)));
		Collections.nCopies(emptyMembers, gzip(new byte[0])).forEach(body::writeBytes);
		body.writeBytes(gzip(Arrays.copyOfRange(this.hello, 10, this.hello.length)));
		return body.toByteArray();
	}

	@Test
	void theSizeLimitHoldsForTheDecompressedBody() throws IOException {
		byte[] padded = Arrays.copyOf(this.hello, 8 << 20);
		Arrays.fill(padded, this.hello.length, padded.length, (byte) ' ');
		assertThat(send(gzip(padded), "gzip").content()).isEqualTo("Grüße");
		assertThat(send(gzip(Arrays.copyOf(padded, padded.length + 1)), "gzip").error(413, "request_too_large", null))
			.contains("decompressed");
	}

	@Test
	void gzipThatIsDamagedOrIsNoneIsRefusedAsSuch() throws IOException {
		byte[] whole = gzip(this.hello);
		byte[] changed = whole.clone();
		changed[whole.length - 6]++;
		for (byte[] body : new byte[][] { this.hello, new byte[0], Arrays.copyOf(whole, whole.length / 2), changed }) {
			assertThat(send(body, "gzip").error(400, "invalid_json", null)).contains("gzip");
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "br", "zstd", "gzip, gzip" })
	void anotherCompressionIsRefusedByName(String encoding) {
		assertThat(send(this.hello, encoding).error(415, "unsupported_media_type", null)).contains(encoding);
	}

	@Test
	void aTrickleIsRefusedOnceItsHeadStartIsOver() {
		assertThatExceptionOfType(ApiException.class).isThrownBy(() -> upload(1000, 1, Duration.ofSeconds(4)))
			.withMessageContaining("formwork.limits.upload-speed")
			.matches((refusal) -> refusal.status().value() == 408);
		assertThat(Duration.ofNanos(this.clock.get())).hasSeconds(12);
	}

	@Test
	void aSlowLineIsServedUntilTheDeadline() throws IOException {
		assertThat(upload(110, 2000, Duration.ofSeconds(1))).hasSize(220_000);
		assertThatExceptionOfType(ApiException.class).isThrownBy(() -> upload(130, 2000, Duration.ofSeconds(1)))
			.withMessageContaining("formwork.limits.upload-time");
	}

	/** Reads a body that comes in packets, with a pause before each. */
	private byte[] upload(int packets, int packetSize, Duration pause) throws IOException {
		ServletInputStream input = new DelegatingServletInputStream(InputStream.nullInputStream()) {

			private int left = packets;

			@Override
			public int read(byte[] buffer, int offset, int length) {
				UploadTest.this.clock.addAndGet(pause.toNanos());
				return (this.left-- > 0) ? packetSize : -1;
			}

		};
		try (MemoryLedger.Reservation memory = this.server.bean(MemoryLedger.class).open()) {
			return new Upload(this.server.bean(LimitProperties.class), memory, this.clock::get)
				.read(new MockHttpServletRequest() {

					@Override
					public ServletInputStream getInputStream() {
						return input;
					}

				});
		}
	}

}
