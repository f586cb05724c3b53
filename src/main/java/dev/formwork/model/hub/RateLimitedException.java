package dev.formwork.model.hub;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hub has said how long to wait before it is asked again. */
final class RateLimitedException extends IOException {

	private static final long serialVersionUID = 1L;

	/** The seconds until the quota is renewed, as in {@code "api";r=0;t=55}. */
	private static final Pattern RESET = Pattern.compile(";\\s*t\\s*=\\s*(\\d{1,9})");

	private final Duration pause;

	private RateLimitedException(Duration pause) {
		super("HTTP 429");
		this.pause = pause;
	}

	/** Empty if neither {@code RateLimit} nor {@code Retry-After} gives a time. */
	static Optional<IOException> from(HttpURLConnection reply) {
		Matcher reset = RESET.matcher(Objects.toString(reply.getHeaderField("RateLimit"), ""));
		long seconds = reset.find() ? Long.parseLong(reset.group(1)) : reply.getHeaderFieldLong("Retry-After", -1);
		long date = reply.getHeaderFieldDate("Retry-After", -1);
		if (seconds < 0 && date < 0) {
			return Optional.empty();
		}
		return Optional.of(new RateLimitedException((seconds >= 0) ? Duration.ofSeconds(seconds)
				: Duration.ofMillis(Math.max(0, date - System.currentTimeMillis()))));
	}

	Duration pause() {
		return this.pause;
	}

}
