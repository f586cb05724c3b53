package dev.formwork.web;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.zip.GZIPInputStream;

import dev.formwork.generation.LimitProperties;
import dev.formwork.generation.MemoryLedger;
import jakarta.servlet.http.HttpServletRequest;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;

/**
 * Reads one request's body within the limits on its size, its time and its speed, and
 * decompresses it.
 * <p>
 * Time and speed are checked whenever bytes arrive. A client that sends nothing at all is
 * ended by Tomcat's connection timeout.
 */
final class Upload {

	/** A connection may be slow to start, so the least speed applies after this. */
	private static final Duration HEAD_START = Duration.ofSeconds(10);

	private final LimitProperties limits;

	private final MemoryLedger.Reservation memory;

	private final LongSupplier nanoTime;

	private final long started;

	/**
	 * @param memory is charged for the bytes as they come, before and after decompression
	 */
	Upload(LimitProperties limits, MemoryLedger.Reservation memory, LongSupplier nanoTime) {
		this.limits = limits;
		this.memory = memory;
		this.nanoTime = nanoTime;
		this.started = nanoTime.getAsLong();
	}

	/**
	 * @throws IOException if the connection fails
	 */
	byte[] read(HttpServletRequest request) throws IOException {
		boolean gzipped = isGzipped(request);
		checkSize(request.getContentLengthLong(), "The body");
		byte[] sent = readAll(request.getInputStream(), true);
		return gzipped ? decompress(sent) : sent;
	}

	private static boolean isGzipped(HttpServletRequest request) {
		String header = String.join(",", Collections.list(request.getHeaders(HttpHeaders.CONTENT_ENCODING)));
		List<String> codings = List.of(StringUtils.tokenizeToStringArray(header.toLowerCase(Locale.ROOT), ","))
			.stream()
			.filter((coding) -> !coding.equals("identity"))
			.toList();
		// Some clients name the charset here, which says nothing about compression.
		if (codings.isEmpty() || codings.equals(List.of("utf-8")) || codings.equals(List.of("utf8"))) {
			return false;
		}
		if (codings.equals(List.of("gzip")) || codings.equals(List.of("x-gzip"))) {
			return true;
		}
		throw new ApiException(HttpStatus.UNSUPPORTED_MEDIA_TYPE, "unsupported_media_type", null,
				"The Content-Encoding " + ApiException.quote(header)
						+ " is not offered. Send the body as it is, or with gzip.");
	}

	private byte[] decompress(byte[] sent) {
		try (InputStream input = new GZIPInputStream(new ByteArrayInputStream(sent))) {
			return readAll(input, false);
		}
		// The JDK's reader recurses once for each empty member in a row.
		catch (IOException | StackOverflowError ex) {
			throw new ApiException(HttpStatus.BAD_REQUEST, "invalid_json", null,
					"The Content-Encoding is gzip, but the body is not gzip, or is damaged or cut short.");
		}
	}

	private byte[] readAll(InputStream input, boolean fromClient) throws IOException {
		ByteArrayOutputStream body = new ByteArrayOutputStream();
		byte[] buffer = new byte[8192];
		for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
			long size = (long) body.size() + count;
			checkSize(size, fromClient ? "The body" : "The decompressed body");
			if (fromClient) {
				checkPace(size);
			}
			this.memory.addWaitingBytes(count);
			body.write(buffer, 0, count);
		}
		return body.toByteArray();
	}

	private void checkSize(long bytes, String subject) {
		long most = this.limits.requestBody().toBytes();
		if (bytes > most) {
			throw new ApiException(HttpStatus.CONTENT_TOO_LARGE, "request_too_large", null,
					subject + " is larger than " + most + " bytes (formwork.limits.request-body).");
		}
	}

	private void checkPace(long received) {
		Duration elapsed = Duration.ofNanos(this.nanoTime.getAsLong() - this.started);
		if (elapsed.compareTo(this.limits.uploadTime()) > 0) {
			throw tooSlow("took longer than " + this.limits.uploadTime().toMillis() / 1000.0
					+ " s to arrive (formwork.limits.upload-time)");
		}
		long leastSpeed = this.limits.uploadSpeed().toBytes();
		if (received < elapsed.minus(HEAD_START).toMillis() / 1000.0 * leastSpeed) {
			throw tooSlow("arrived at less than " + leastSpeed + " bytes a second (formwork.limits.upload-speed)");
		}
	}

	private static ApiException tooSlow(String problem) {
		return new ApiException(HttpStatus.REQUEST_TIMEOUT, "request_timeout", null, "The body " + problem + ".");
	}

}
