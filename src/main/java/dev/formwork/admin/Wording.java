package dev.formwork.admin;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.text.Bidi;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.support.Internal;
import dev.formwork.support.Texts;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** Formats numbers, times and names for the dashboard and for diagnoses. */
@Internal
public final class Wording {

	/** Templates can call methods only on an object, and only public ones. */
	static final Wording FOR_TEMPLATES = new Wording();

	/** Enough of a pointer or a message to tell what it is. */
	private static final int LONGEST_PHRASE = 500;

	/** Indenting a deeper schema in full could make it hundreds of times as long. */
	private static final int DEEPEST_INDENT = 16;

	private static final ObjectWriter INDENTED = JsonMapper.shared()
		.writer()
		.with(new DefaultPrettyPrinter(
				Separators.createDefaultInstance().withObjectNameValueSpacing(Separators.Spacing.AFTER))
			.withObjectIndenter(new DefaultIndenter("  ", "\n") {

				@Override
				public void writeIndentation(JsonGenerator json, int level) {
					super.writeIndentation(json, Math.min(level, DEEPEST_INDENT));
				}

			}));

	private Wording() {
	}

	/** A constant's name in JSON, logs and metrics. */
	public static String code(Enum<?> constant) {
		return constant.name().toLowerCase(Locale.ROOT);
	}

	public static String count(long count) {
		return String.format(Locale.ROOT, "%,d", count);
	}

	public static String count(long count, String noun) {
		return count(count) + " " + noun + ((count == 1) ? "" : "s");
	}

	public static String time(Duration time) {
		return seconds(time.toNanos() / 1e9);
	}

	public static String seconds(double seconds) {
		if (seconds < 1) {
			return String.format(Locale.ROOT, (seconds < 0.01) ? "%.1f ms" : "%.0f ms", seconds * 1000);
		}
		if (seconds < 90) {
			return String.format(Locale.ROOT, (seconds < 10) ? "%.1f s" : "%.0f s", seconds);
		}
		return String.format(Locale.ROOT, (seconds < 5400) ? "%.0f min" : "%.0f h",
				seconds / ((seconds < 5400) ? 60 : 3600));
	}

	/** In the units that the configuration uses, where a kilobyte is 1,024 bytes. */
	public static String bytes(long bytes) {
		int unit = Math.min(3, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
		double amount = bytes / Math.pow(1024, unit);
		return String.format(Locale.ROOT, (unit > 0 && amount < 10) ? "%.1f %s" : "%.0f %s", amount,
				new String[] { "B", "KB", "MB", "GB" }[unit]);
	}

	/** Shows 0% and 100% only when they are exact. */
	public static String percent(double share) {
		long percent = Math.round(100 * share);
		return (percent == 0 && share > 0) ? "<1%" : (percent == 100 && share < 1) ? ">99%" : percent + "%";
	}

	public static String place(String pointer) {
		return pointer.isEmpty() ? "the root"
				: segments(clip(pointer, 120)).stream()
					.map((segment) -> Bidi.requiresBidi(segment.toCharArray(), 0, segment.length())
							? "\u2068" + segment + "\u2069" : segment)
					.collect(Collectors.joining("/", "/", ""));
	}

	/**
	 * A pointer's keys. Each has to be isolated from the others, or those in a
	 * right-to-left script swap places.
	 */
	public static List<String> segments(String pointer) {
		return Stream.of(pointer.split("/", -1)).skip(1).toList();
	}

	/**
	 * A token's text, with the bytes of a character that it has only a part of in
	 * hexadecimal.
	 */
	static String token(byte[] bytes) {
		CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
		ByteBuffer rest = ByteBuffer.wrap(bytes);
		CharBuffer text = CharBuffer.allocate("⟨FF⟩".length() * bytes.length);
		while (decoder.decode(rest, text, true).isError()) {
			text.put("⟨%02X⟩".formatted(rest.get()));
		}
		return text.flip().toString().replaceAll("(?<=⟨\\p{XDigit}{2})⟩⟨(?=\\p{XDigit}{2}⟩)", " ");
	}

	static String indented(JsonNode json) {
		return INDENTED.writeValueAsString(json);
	}

	/** A name from JSON as it reads in a sentence. */
	public static String phrase(String code) {
		return code.replace('_', ' ');
	}

	/** A token with its whitespace made visible. */
	public static String visible(String token) {
		return token.replace(' ', '␣').replace('\n', '↵').replace('\t', '⇥').replace('\r', '␍');
	}

	public static String speed(@Nullable Double tokensPerSecond) {
		return (tokensPerSecond != null)
				? String.format(Locale.ROOT, (tokensPerSecond < 10) ? "%.1f/s" : "%,.0f/s", tokensPerSecond) : "–";
	}

	public static String ago(Instant time) {
		long seconds = Duration.between(time, Instant.now()).toSeconds();
		return (seconds < 10) ? "just now" : seconds((double) seconds) + " ago";
	}

	public static String moment(Instant time) {
		return time.truncatedTo(ChronoUnit.SECONDS).toString().replace('T', ' ').replace("Z", " UTC");
	}

	/** Enough of a request's id to tell it from its neighbours. */
	public static String shortId(String id) {
		return id.substring(0, Math.min(id.length(), 12));
	}

	static String clip(String text) {
		return clip(text, LONGEST_PHRASE);
	}

	/** Cuts between characters, and marks the cut. */
	public static String clip(String text, int length) {
		return Texts.keepChars(text, length, Texts.ELLIPSIS);
	}

}
