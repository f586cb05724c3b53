package dev.formwork.admin;

import java.time.Duration;
import java.util.Locale;

/** Spells figures and names for people. */
final class Words {

	private Words() {
	}

	/** A constant's name in JSON, logs and metrics. */
	static String code(Enum<?> constant) {
		return constant.name().toLowerCase(Locale.ROOT);
	}

	static String count(long count) {
		return String.format(Locale.ROOT, "%,d", count);
	}

	static String count(long count, String noun) {
		return count(count) + " " + noun + ((count == 1) ? "" : "s");
	}

	static String time(Duration time) {
		return seconds(time.toNanos() / 1e9);
	}

	static String seconds(double seconds) {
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
	static String bytes(long bytes) {
		int unit = Math.min(3, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
		double amount = bytes / Math.pow(1024, unit);
		return String.format(Locale.ROOT, (unit > 0 && amount < 10) ? "%.1f %s" : "%.0f %s", amount,
				new String[] { "B", "KB", "MB", "GB" }[unit]);
	}

	/** Never rounds to all or nothing. */
	static String percent(double share) {
		long percent = Math.round(100 * share);
		return (percent == 0 && share > 0) ? "<1%" : (percent == 100 && share < 1) ? ">99%" : percent + "%";
	}

	static String place(String pointer) {
		return pointer.isEmpty() ? "the root" : clip(pointer, 120);
	}

	/** Cuts between characters, and marks the cut. */
	static String clip(String text, int length) {
		if (text.length() <= length) {
			return text;
		}
		return text.substring(0, Character.isLowSurrogate(text.charAt(length)) ? length - 1 : length) + "…";
	}

}
