package dev.formwork.web;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.web.util.WebUtils;

/** A request whose body has been read already. */
final class BufferedRequest extends HttpServletRequestWrapper {

	private static final byte[] UTF_8_MARK = "\uFEFF".getBytes(StandardCharsets.UTF_8);

	private final byte[] bytes;

	private final ByteArrayInputStream body;

	private final boolean marked;

	BufferedRequest(HttpServletRequest request, byte[] body) {
		super(request);
		this.bytes = body;
		this.body = new ByteArrayInputStream(body);
		this.marked = Arrays.equals(body, 0, Math.min(body.length, UTF_8_MARK.length), UTF_8_MARK, 0,
				UTF_8_MARK.length);
	}

	/** The body of a request that is or wraps one of these, and else nothing. */
	static byte[] bodyOf(HttpServletRequest request) {
		BufferedRequest buffered = WebUtils.getNativeRequest(request, BufferedRequest.class);
		return (buffered != null) ? buffered.bytes : new byte[0];
	}

	/**
	 * A body that begins with a UTF-8 byte-order mark is read as UTF-8, whatever charset
	 * the header names. Some clients put the same charset on every file that they send.
	 */
	@Override
	public @Nullable String getHeader(String name) {
		String value = super.getHeader(name);
		boolean overruled = this.marked && name.equalsIgnoreCase(HttpHeaders.CONTENT_TYPE);
		return (overruled && value != null) ? value.replaceFirst(";.*", ";charset=UTF-8") : value;
	}

	@Override
	public ServletInputStream getInputStream() {
		ByteArrayInputStream body = this.body;
		return new ServletInputStream() {

			@Override
			public int read() {
				return body.read();
			}

			@Override
			public int read(byte[] buffer, int offset, int length) {
				return body.read(buffer, offset, length);
			}

			@Override
			public boolean isFinished() {
				return body.available() == 0;
			}

			@Override
			public boolean isReady() {
				return true;
			}

			@Override
			public void setReadListener(ReadListener listener) {
				throw new IllegalStateException("The body has been read already");
			}

		};
	}

}
