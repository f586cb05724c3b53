package dev.formwork.admin;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

import dev.formwork.support.Internal;
import dev.formwork.support.Texts;
import org.jspecify.annotations.Nullable;

/** Formats numbers, times and names for the dashboard and for diagnoses. */
@Internal
public final class Wording {

	/** Templates can call methods only on an object, and only public ones. */
	static final Wording FOR_TEMPLATES = new Wording();

	/** Enough of a pointer or a message to tell what it is. */
	private static final int LONGEST_PHRASE = 500;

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
		return pointer.isEmpty() ? "the root" : clip(pointer, 120);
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
