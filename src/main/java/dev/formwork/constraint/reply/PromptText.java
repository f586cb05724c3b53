package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.formwork.support.Bytes;

import org.springframework.util.function.SingletonSupplier;

/**
 * The text that a model may be copying from, as evidence of what it means by a quote, a
 * backslash or a comma. Each question compares the end of the open value, and the symbols
 * in doubt, with the places where the prompt has such a symbol. All text here has one
 * char for each byte.
 */
final class PromptText {

	/** The bytes of the value that are compared, before a symbol in doubt. */
	private static final int CONTEXT = 12;

	/** With fewer bytes in common, a match is likely to be chance. */
	private static final int LEAST_MATCH = 3;

	/** A test of a place can read the whole prompt, so only so many are tested. */
	private static final int MOST_PLACES = 16;

	/**
	 * A string in JSON, as in a schema or a tool's result. A model that copies an escape
	 * from there means the escape.
	 */
	private static final Pattern JSON_STRING = Pattern
		.compile("(?<=[{\\[]|\":|\",)\\s*+\"(?:[^\"\\\\\n]++|\\\\[\"\\\\/bfnrtu])*+(?=\"\\s*+[,:}\\]])");

	private static final Pattern GROUPED_NUMBER = Pattern.compile("(?<![\\d.,])\\d{1,3}+(?:,\\d{3})++(?!\\d)");

	private final Supplier<String> text;

	/** The prompt is spelled out only once a question needs it. */
	PromptText(int[] prompt, Lexicon lexicon) {
		this.text = SingletonSupplier.of(() -> withoutJsonEscapes(spell(prompt, lexicon)));
	}

	private static String spell(int[] prompt, Lexicon lexicon) {
		ByteArrayOutputStream bytes = new ByteArrayOutputStream();
		for (int token : prompt) {
			byte[] symbols = lexicon.symbols(token);
			bytes.writeBytes((symbols.length > 0) ? symbols : Bytes.of(Lexicon.END));
		}
		return bytes.toString(StandardCharsets.ISO_8859_1);
	}

	private static String withoutJsonEscapes(String text) {
		return (text.indexOf('\\') < 0) ? text : JSON_STRING.matcher(text)
			.replaceAll((string) -> Matcher.quoteReplacement(unescape(bytes(string.group()))));
	}

	/** Whether the prompt goes on from the value with a quote and these symbols. */
	boolean hasQuoteAfter(JsonCursor value, byte[] following) {
		return copies(value, "\"" + chars(following), (_) -> true);
	}

	/**
	 * As {@link #hasQuoteAfter}, for a quote that opens a quotation or stands for inches.
	 * After {@code Dune} from {@code "Dune" by Herbert}, the quote ends the value.
	 */
	boolean hasUnpairedQuoteAfter(JsonCursor value, byte[] following) {
		return copiedAt(value, "\"" + chars(following), this::isUnpairedQuote) >= 0;
	}

	/** The first bytes of the quotation that the prompt opens after the value, if any. */
	byte[] quotationAfter(JsonCursor value) {
		String text = this.text.get();
		int quote = copiedAt(value, "\"", (at) -> isUnpairedQuote(at) && !isWordEnd(text, at + 1));
		return (quote < 0) ? Bytes.NONE
				: bytes(text.substring(quote + 1, Math.min(text.length(), quote + 1 + CONTEXT)));
	}

	/** Quotations may run over several lines, so quotes are counted both ways. */
	private boolean isUnpairedQuote(int at) {
		String text = this.text.get();
		if (isWordEnd(text, at + 1) && !isDigitAt(text, at - 1)) {
			return false;
		}
		int message = text.lastIndexOf(Lexicon.END & 0xFF, at) + 1;
		return !isQuotationOpen(Math.max(message, text.lastIndexOf('\n', at) + 1), at)
				&& (!isWordEnd(text, at + 1) || !isQuotationOpen(message, at));
	}

	private boolean isQuotationOpen(int from, int to) {
		String text = this.text.get();
		boolean open = false;
		for (int at = text.indexOf('"', from); at >= 0 && at < to; at = text.indexOf('"', at + 1)) {
			open = !open && !isDigitAt(text, at - 1);
		}
		return open;
	}

	private static boolean isDigitAt(String text, int at) {
		return at >= 0 && Bytes.isDigit((byte) text.charAt(at));
	}

	boolean hasBackslashBefore(JsonCursor value, byte symbol) {
		return copies(value, "\\" + chars(Bytes.of(symbol)), (_) -> true);
	}

	/** Whether the prompt has a backslash after the value, as a folder's path may. */
	boolean endsWithBackslashAfter(JsonCursor value) {
		String text = this.text.get();
		return value.stringLength() > 0 && copies(value, "\\", (at) -> isWordEnd(text, at + 1))
				&& !hasQuoteAfter(value, Bytes.NONE);
	}

	private static boolean isWordEnd(String text, int at) {
		return at == text.length() || Lexicon.isMarker(text.charAt(at)) || Character.isWhitespace(text.charAt(at))
				|| ".,;:)]}".indexOf(text.charAt(at)) >= 0;
	}

	/**
	 * Whether a valid escape is better read as a backslash and a letter.
	 * @param following the symbols after the backslash, the escape's letter first
	 * @param raw whether the value has had a backslash that was no escape
	 */
	boolean favoursBackslash(JsonCursor value, byte[] following, boolean raw) {
		String before = context(value);
		String letter = chars(Bytes.of(following[0]));
		String after = chars(Arrays.copyOfRange(following, 1, following.length));
		int asWritten = longestMatch(before, "\\" + letter, after);
		if (following[0] == 'u') {
			return asWritten >= before.length() + following.length + 1;
		}
		int asEscape = longestMatch(before, unescape(new byte[] { '\\', following[0] }), after);
		if (asWritten >= 2 + Math.min(LEAST_MATCH, value.stringLength() + 1)) {
			return asWritten > asEscape;
		}
		return raw && following[0] != '\\' && asEscape <= LEAST_MATCH;
	}

	/** Whether the prompt has a number like 1,250 whose comma follows these digits. */
	boolean groupsThousandsAfter(byte[] numeral) {
		String digits = chars(numeral).replace("-", "");
		return GROUPED_NUMBER.matcher(this.text.get()).results().anyMatch((number) -> {
			String grouped = number.group().replace(",", "");
			return grouped.length() > digits.length() && (grouped.length() - digits.length()) % 3 == 0
					&& grouped.startsWith(digits);
		});
	}

	private boolean copies(JsonCursor value, String next, IntPredicate place) {
		return copiedAt(value, next, place) >= 0;
	}

	/**
	 * Where the prompt has {@code next} after the value's end, at a place that passes the
	 * test; or -1.
	 */
	private int copiedAt(JsonCursor value, String next, IntPredicate place) {
		String text = this.text.get();
		String before = context(value);
		int needed = Math.min(before.length(), 2 * LEAST_MATCH);
		int tries = (needed + next.length() > 1) ? MOST_PLACES : 0;
		for (int at = text.indexOf(next); at >= 0 && tries > 0; at = text.indexOf(next, at + 1)) {
			if (sharedBefore(text, at, before) >= needed && tries-- > 0 && place.test(at)) {
				return at;
			}
		}
		return -1;
	}

	/** The most bytes of the three parts that the prompt has in a row, or 0. */
	private int longestMatch(String before, String middle, String after) {
		String text = this.text.get();
		int longest = 0;
		for (int at = text.indexOf(middle); at >= 0; at = text.indexOf(middle, at + 1)) {
			int end = at + middle.length();
			int shared = 0;
			while (shared < after.length() && end + shared < text.length()
					&& text.charAt(end + shared) == after.charAt(shared)) {
				shared++;
			}
			longest = Math.max(longest, sharedBefore(text, at, before) + middle.length() + shared);
		}
		return longest;
	}

	private static int sharedBefore(String text, int at, String before) {
		int shared = 0;
		while (shared < before.length() && shared < at
				&& text.charAt(at - 1 - shared) == before.charAt(before.length() - 1 - shared)) {
			shared++;
		}
		return shared;
	}

	/** The last characters of the open string, with its escapes undone. */
	private static String context(JsonCursor value) {
		// The tail is longer than needed, in case it begins in the middle of an escape.
		String text = unescape(value.tail(Math.min(value.stringLength(), 8 * CONTEXT)));
		return text.substring(Math.max(0, text.length() - CONTEXT));
	}

	private static String unescape(byte[] json) {
		ByteArrayOutputStream text = new ByteArrayOutputStream();
		for (int at = 0; at < json.length;) {
			at = RawStrings.unescape(json, at, text);
		}
		return text.toString(StandardCharsets.ISO_8859_1);
	}

	private static String chars(byte[] bytes) {
		return new String(bytes, StandardCharsets.ISO_8859_1);
	}

	private static byte[] bytes(String chars) {
		return chars.getBytes(StandardCharsets.ISO_8859_1);
	}

}
