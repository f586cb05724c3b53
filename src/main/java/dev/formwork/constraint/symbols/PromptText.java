package dev.formwork.constraint.symbols;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;

import org.springframework.util.function.SingletonSupplier;

/**
 * The text that a model may be copying from, as evidence of what it means by a quote, a
 * backslash or a comma. Each question compares the end of the open value, and the symbols
 * in doubt, with the places where the prompt has such a symbol. All text here has one
 * char for each byte.
 */
@Internal
public final class PromptText {

	/** The bytes of the value that are compared, before a symbol in doubt. */
	private static final int CONTEXT = 12;

	/** With fewer bytes in common, a match is likely to be chance. */
	private static final int LEAST_MATCH = 3;

	/** A test of a place can read the whole prompt, so only so many are tested. */
	private static final int MOST_PLACES = 16;

	/** A value is compared with no more of a literal, so that a long one stays cheap. */
	private static final int LONGEST_LITERAL = 2048;

	/**
	 * A string in JSON, as in a schema or a tool's result. A model that copies an escape
	 * from there means the escape.
	 */
	private static final String JSON_STRING = "(?<=[{\\[]|\":|\",)\\s*+\"(?:[^\"\\\\\n]++|\\\\[\"\\\\/bfnrt]|\\\\u\\p{XDigit}{4})*+\"(?=\\s*+[,:}\\]])";

	/**
	 * A string in source code, YAML or the like, in which each backslash opens a common
	 * escape. {@code "C:\new"} is a path all the same.
	 */
	private static final Pattern LITERAL = Pattern.compile("(?<![\\w\\\\])(?<quote>[\"'])(?![C-Hc-h]:\\\\[^\\\\])"
			+ "(?:(?!\\k<quote>)[^\\\\\n]|\\\\[\"'\\\\/nrt]|\\\\u\\p{XDigit}{4})*+\\k<quote>");

	/**
	 * Both are sought at once, so that a closing quote is not taken for an opening one.
	 */
	private static final Pattern STRING = Pattern.compile("(?<json>" + JSON_STRING + ")|" + LITERAL);

	private static final Pattern GROUPED_NUMBER = Pattern.compile("(?<![\\d.,])\\d{1,3}+(?:,\\d{3})++(?!\\d)");

	private final Supplier<Source> source;

	/** The prompt is spelled out only once a question needs it. */
	public PromptText(int[] prompt, Lexicon lexicon) {
		this.source = SingletonSupplier.of(() -> Source.of(spell(prompt, lexicon)));
	}

	private static String spell(int[] prompt, Lexicon lexicon) {
		ByteArrayOutputStream bytes = new ByteArrayOutputStream();
		for (int token : prompt) {
			byte[] symbols = lexicon.symbols(token);
			bytes.writeBytes((symbols.length > 0) ? symbols : Bytes.of(Lexicon.END));
		}
		return bytes.toString(StandardCharsets.ISO_8859_1);
	}

	private String text() {
		return this.source.get().text();
	}

	/** Whether the prompt goes on from the value with a quote and these symbols. */
	public boolean hasQuoteAfter(JsonCursor value, byte[] following) {
		return copies(value, "\"" + chars(following), (_) -> true);
	}

	/**
	 * As {@link #hasQuoteAfter}, for a quote that opens a quotation or stands for inches.
	 * After {@code Dune} from {@code "Dune" by Herbert}, the quote ends the value.
	 */
	public boolean hasUnpairedQuoteAfter(JsonCursor value, byte[] following) {
		return copiedAt(value, "\"" + chars(following), this::isUnpairedQuote) >= 0;
	}

	/** The first bytes of the quotation that the prompt opens after the value, if any. */
	public byte[] quotationAfter(JsonCursor value) {
		String text = text();
		int quote = copiedAt(value, "\"", (at) -> isUnpairedQuote(at) && !isWordEnd(text, at + 1));
		return (quote < 0) ? Bytes.NONE
				: bytes(text.substring(quote + 1, Math.min(text.length(), quote + 1 + CONTEXT)));
	}

	/** Quotations may run over several lines, so quotes are counted both ways. */
	private boolean isUnpairedQuote(int at) {
		String text = text();
		if (isWordEnd(text, at + 1) && !isDigitAt(text, at - 1)) {
			return false;
		}
		int message = text.lastIndexOf(Lexicon.END & 0xFF, at) + 1;
		return !isQuotationOpen(Math.max(message, text.lastIndexOf('\n', at) + 1), at)
				&& (!isWordEnd(text, at + 1) || !isQuotationOpen(message, at));
	}

	private boolean isQuotationOpen(int from, int to) {
		String text = text();
		boolean open = false;
		for (int at = text.indexOf('"', from); at >= 0 && at < to; at = text.indexOf('"', at + 1)) {
			open = !open && !isDigitAt(text, at - 1);
		}
		return open;
	}

	private static boolean isDigitAt(String text, int at) {
		return at >= 0 && Bytes.isDigit((byte) text.charAt(at));
	}

	public boolean hasBackslashBefore(JsonCursor value, byte symbol) {
		return copies(value, "\\" + chars(Bytes.of(symbol)), (_) -> true);
	}

	/** Whether the prompt has a backslash after the value, as a folder's path may. */
	public boolean endsWithBackslashAfter(JsonCursor value) {
		String text = text();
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
	public boolean favoursBackslash(JsonCursor value, byte[] following, boolean raw) {
		String before = context(value);
		String escape = "\\" + chars(Bytes.of(following[0]));
		// A last quote or backslash is JSON's own, and no evidence.
		String after = chars(following).substring(1).replaceFirst("[\"\\\\]\\z", "");
		int asWritten = longestMatch(before, escape, after, (at) -> isCharacterIn(value, at));
		if (following[0] == 'u') {
			return asWritten >= before.length() + after.length();
		}
		// The second of two backslashes is no evidence that one was meant.
		int asEscape = longestMatch(before, unescape(bytes(escape)), after,
				(at) -> !before.isEmpty() || !text().startsWith(escape, at - 1));
		if (asWritten >= Math.clamp(before.length() + Math.min(after.length(), 1), 1, 2 * LEAST_MATCH)) {
			return asWritten > asEscape
					&& asWritten > longestMatch(before, escape, after, (at) -> !isCharacterIn(value, at));
		}
		return raw && following[0] != '\\' && asEscape < LEAST_MATCH;
	}

	/**
	 * A backslash in a string literal is an escape to a model that copies the literal's
	 * content, and a character to one that copies the code around it too.
	 */
	private boolean isCharacterIn(JsonCursor value, int backslash) {
		Map.Entry<Integer, Integer> literal = this.source.get().literals().floorEntry(backslash);
		if (literal == null || literal.getValue() <= backslash) {
			return true;
		}
		int beforeQuote = Math.max(0, literal.getKey() - 1);
		int length = backslash - beforeQuote;
		return length <= LONGEST_LITERAL
				&& unescapedTail(value, 2 * length).endsWith(text().substring(beforeQuote, backslash));
	}

	/** Whether the prompt has a number like 1,250 whose comma follows these digits. */
	public boolean groupsThousandsAfter(byte[] numeral) {
		String digits = chars(numeral).replace("-", "");
		return GROUPED_NUMBER.matcher(text()).results().anyMatch((number) -> {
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
		String text = text();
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

	/**
	 * The most bytes of {@code before} and {@code after} that the prompt has around
	 * {@code middle}, at a place that passes the test; or -1. A place needs the last
	 * bytes of {@code before}.
	 */
	private int longestMatch(String before, String middle, String after, IntPredicate place) {
		String text = text();
		int longest = -1;
		int tries = MOST_PLACES;
		for (int at = text.indexOf(middle); at >= 0 && tries > 0; at = text.indexOf(middle, at + 1)) {
			int end = at + middle.length();
			int shared = 0;
			while (shared < after.length() && end + shared < text.length()
					&& text.charAt(end + shared) == after.charAt(shared)) {
				shared++;
			}
			int leading = sharedBefore(text, at, before);
			if (leading >= Math.min(before.length(), LEAST_MATCH) && leading + shared > longest && tries-- > 0
					&& place.test(at)) {
				longest = leading + shared;
			}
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
		String text = unescapedTail(value, 8 * CONTEXT);
		return text.substring(Math.max(0, text.length() - CONTEXT));
	}

	/** Its start may be wrong, where the count begins in the middle of an escape. */
	private static String unescapedTail(JsonCursor value, int count) {
		return unescape(value.tail(Math.min(value.stringLength(), count)));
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

	/**
	 * @param text the prompt, with the escapes of its JSON strings undone
	 * @param literals the end of each {@link #LITERAL} in the text, by its start
	 */
	private record Source(String text, NavigableMap<Integer, Integer> literals) {

		static Source of(String prompt) {
			NavigableMap<Integer, Integer> literals = new TreeMap<>();
			if (prompt.indexOf('\\') < 0) {
				return new Source(prompt, literals);
			}
			StringBuilder text = new StringBuilder();
			int copied = 0;
			for (MatchResult string : STRING.matcher(prompt).results().toList()) {
				int start = text.append(prompt, copied, string.start()).length();
				copied = string.end();
				if (string.group("json") == null) {
					literals.put(start, text.append(string.group()).length());
					continue;
				}
				// A JSON string may hold JSON or code in turn.
				int content = text.append(unescape(bytes(string.group()))).indexOf("\"", start) + 1;
				LITERAL.matcher(text)
					.region(content, text.length() - 1)
					.results()
					.forEach((literal) -> literals.put(literal.start(), literal.end()));
			}
			return new Source(text.append(prompt, copied, prompt.length()).toString(), literals);
		}

	}

}
