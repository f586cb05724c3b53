package dev.formwork.template;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;

import dev.formwork.template.Value.Items;
import org.jspecify.annotations.Nullable;

/** Python's string methods. Lengths and indexes count code points, as they do there. */
final class Strings {

	private static final String LINE_BREAKS = "\n\r\013\f\034\035\036\u0085\u2028\u2029";

	private Strings() {
	}

	static Value.@Nullable Function method(Text text, String name) {
		return switch (name) {
			case "strip", "lstrip", "rstrip" -> (arguments) -> strip(text, arguments.optional(0, "chars"),
					!name.equals("rstrip"), !name.equals("lstrip"));
			case "startswith" -> (arguments) -> hasAffix(text, arguments.required(0, "prefix"), true);
			case "endswith" -> (arguments) -> hasAffix(text, arguments.required(0, "suffix"), false);
			case "removeprefix", "removesuffix" ->
				(arguments) -> withoutAffix(text, arguments.text(0, "affix"), name.equals("removeprefix"));
			case "split" -> (arguments) -> Items
				.of(split(text, arguments.optional(0, "sep"), arguments.integer(1, "maxsplit", -1)));
			case "rsplit" -> (arguments) -> Items
				.of(splitFromEnd(text, arguments.optional(0, "sep"), arguments.integer(1, "maxsplit", -1)));
			case "splitlines" -> (_) -> Items.of(lines(text));
			case "replace" -> (arguments) -> replace(text, arguments.text(0, "old"), arguments.text(1, "new"),
					arguments.integer(2, "count", -1));
			case "join" -> (arguments) -> join(text, Values.iterate(arguments.required(0, "iterable")));
			case "find" -> (arguments) -> find(text, arguments.text(0, "sub"), arguments.integer(1, "start", 0));
			case "rfind" -> (arguments) -> findLast(text, arguments.text(0, "sub"));
			case "count" -> (arguments) -> split(text, arguments.text(0, "sub"), -1).size() - 1L;
			case "format" -> (arguments) -> FormatStrings.braces(text, arguments);
			case "upper" -> (_) -> upper(text);
			case "lower" -> (_) -> lower(text);
			case "capitalize" -> (_) -> capitalizeAfter(text, (_) -> false);
			case "title" -> (_) -> capitalizeAfter(text, (c) -> !Character.isLetter(c));
			case "isdigit" -> (_) -> consistsOf(text, Character::isDigit);
			case "isalpha" -> (_) -> consistsOf(text, Character::isLetter);
			case "isalnum" -> (_) -> consistsOf(text, Character::isLetterOrDigit);
			case "isspace" -> (_) -> consistsOf(text, Text::isSpace);
			case "islower", "isupper" -> (_) -> hasOnlyCase(text, name.equals("isupper"));
			default -> null;
		};
	}

	static long length(Text text) {
		return read(text).codePointCount(0, text.length());
	}

	static Text substring(Text text, int from, int to) {
		String string = read(text);
		return text.substring(string.offsetByCodePoints(0, from), string.offsetByCodePoints(0, to));
	}

	static List<Object> characters(Text text) {
		RenderBudget.spendOnItems(4L * text.length());
		List<Object> characters = new ArrayList<>();
		for (int from = 0, to; from < text.length(); from = to) {
			to = text.toString().offsetByCodePoints(from, 1);
			characters.add(text.substring(from, to));
		}
		return characters;
	}

	static Text join(Text separator, List<?> parts) {
		Text.Builder joined = new Text.Builder();
		for (int i = 0; i < parts.size(); i++) {
			joined.append((i > 0) ? separator : Text.EMPTY).append(Printer.print(parts.get(i)));
		}
		return joined.build();
	}

	/** The offset in chars of the next occurrence, or -1. */
	static int indexOf(Text text, Text part, int from) {
		String string = text.toString();
		// A search may compare the whole part at each offset, so a long part costs more.
		long weight = 1L + part.length() / 64;
		if (weight > 1) {
			RenderBudget.spendOnCharacters(weight * Math.max(0, string.length() - from - part.length()));
		}
		int found = string.indexOf(part.toString(), from);
		RenderBudget.spendOnCharacters(((found >= 0) ? found + part.length() : string.length()) - from);
		return found;
	}

	/**
	 * The JDK's own methods take quadratic time on a text full of letters that change
	 * their length, or of sigmas, so they get one character at a time.
	 */
	private static Text upper(Text text) {
		StringBuilder result = new StringBuilder();
		read(text).codePoints().forEach((c) -> appendInCase(c, true, result));
		return text.derive(result.toString());
	}

	static Text lower(Text text) {
		int[] characters = read(text).codePoints().toArray();
		StringBuilder result = new StringBuilder();
		for (int i = 0; i < characters.length; i++) {
			boolean finalSigma = characters[i] == 'Σ' && meetsCasedLetter(characters, i, -1)
					&& !meetsCasedLetter(characters, i, 1);
			appendInCase(finalSigma ? 'ς' : characters[i], false, result);
		}
		return text.derive(result.toString());
	}

	private static void appendInCase(int c, boolean upper, StringBuilder result) {
		if (c < 0x80) {
			result.append((char) (upper ? Character.toUpperCase(c) : Character.toLowerCase(c)));
			return;
		}
		RenderBudget.spendOnItems(1);
		String character = Character.toString(c);
		result.append(upper ? character.toUpperCase(Locale.ROOT) : character.toLowerCase(Locale.ROOT));
	}

	/** Looks past the marks and the punctuation that may stand inside a word. */
	private static boolean meetsCasedLetter(int[] characters, int from, int direction) {
		for (int i = from + direction; i >= 0 && i < characters.length; i += direction) {
			int c = characters[i];
			if (Character.getType(c) != Character.NON_SPACING_MARK && "'.:·’".indexOf(c) < 0) {
				return Character.isLowerCase(c) || Character.isUpperCase(c) || Character.isTitleCase(c);
			}
		}
		return false;
	}

	static Text capitalizeAfter(Text text, IntPredicate endsWord) {
		StringBuilder result = new StringBuilder();
		boolean startsWord = true;
		for (int c : read(text).codePoints().toArray()) {
			result.appendCodePoint(startsWord ? Character.toTitleCase(c) : Character.toLowerCase(c));
			startsWord = endsWord.test(c);
		}
		return text.derive(result.toString());
	}

	static boolean hasOnlyCase(Text text, boolean upper) {
		return read(text).codePoints().anyMatch(Character::isUpperCase) == upper
				&& read(text).codePoints().anyMatch(Character::isLowerCase) != upper;
	}

	static List<Text> lines(Text text) {
		String string = read(text);
		List<Text> lines = new ArrayList<>();
		for (int start = 0, end; start < string.length(); start = end + (string.startsWith("\r\n", end) ? 2 : 1)) {
			end = skip(string, start, (c) -> LINE_BREAKS.indexOf(c) < 0);
			add(lines, text, start, end);
		}
		return lines;
	}

	static Text replace(Text text, Text old, Text replacement, long count) {
		if (old.length() > 0) {
			return join(replacement, split(text, old, count));
		}
		Text.Builder result = new Text.Builder();
		long left = count;
		for (Object character : characters(text)) {
			result.append((left-- != 0) ? replacement : Text.EMPTY).append(Values.text(character));
			left = (count >= 0) ? Math.max(0, left) : left;
		}
		return result.append((left != 0) ? replacement : Text.EMPTY).build();
	}

	private static Text strip(Text text, Object characters, boolean left, boolean right) {
		IntPredicate stripped = (characters instanceof Value.None) ? Text::isSpace
				: (c) -> read(Values.text(characters)).indexOf(c) >= 0;
		String string = read(text);
		int from = left ? skip(string, 0, stripped) : 0;
		int to = string.length();
		while (right && to > from && stripped.test(string.codePointBefore(to))) {
			to = string.offsetByCodePoints(to, -1);
		}
		return text.substring(from, to);
	}

	private static boolean hasAffix(Text text, Object affixes, boolean atStart) {
		List<Object> candidates = (affixes instanceof Items items) ? items.list() : List.of(affixes);
		return candidates.stream()
			.map((affix) -> read(Values.text(affix)))
			.anyMatch((affix) -> atStart ? text.toString().startsWith(affix) : text.toString().endsWith(affix));
	}

	private static Text withoutAffix(Text text, Text affix, boolean atStart) {
		int length = hasAffix(text, affix, atStart) ? affix.length() : 0;
		return atStart ? text.substring(length, text.length()) : text.substring(0, text.length() - length);
	}

	/** A negative limit is none, and no separator means runs of whitespace. */
	private static List<Text> split(Text text, Object separator, long limit) {
		if (separator instanceof Value.None) {
			return words(text, limit);
		}
		Text mark = Values.text(separator);
		if (mark.length() == 0) {
			throw new TemplateException("A separator is empty");
		}
		List<Text> parts = new ArrayList<>();
		int start = 0;
		for (int end; parts.size() != limit && (end = indexOf(text, mark, start)) >= 0; start = end + mark.length()) {
			add(parts, text, start, end);
		}
		add(parts, text, start, text.length());
		return parts;
	}

	private static List<Text> words(Text text, long limit) {
		String string = read(text);
		List<Text> words = new ArrayList<>();
		for (int start, end = 0; (start = skip(string, end, Text::isSpace)) < string.length();) {
			end = (words.size() == limit) ? string.length() : skip(string, start, (c) -> !Text.isSpace(c));
			add(words, text, start, end);
		}
		return words;
	}

	private static List<Text> splitFromEnd(Text text, Object separator, long limit) {
		return split(reverse(text), (separator instanceof Text mark) ? reverse(mark) : separator, limit).reversed()
			.stream()
			.map(Strings::reverse)
			.toList();
	}

	static Text reverse(Text text) {
		return text.derive(new StringBuilder(text.toString()).reverse().toString());
	}

	private static long find(Text text, Text part, long start) {
		long length = length(text);
		int from = Math.clamp((start < 0) ? start + length : start, 0, (int) length);
		int found = indexOf(text, part, text.toString().offsetByCodePoints(0, from));
		return (found < 0) ? -1 : text.toString().codePointCount(0, found);
	}

	private static long findLast(Text text, Text part) {
		long fromEnd = find(reverse(text), reverse(part), 0);
		return (fromEnd < 0) ? -1 : length(text) - fromEnd - length(part);
	}

	private static boolean consistsOf(Text text, IntPredicate kind) {
		return text.length() > 0 && read(text).codePoints().allMatch(kind);
	}

	private static int skip(String string, int from, IntPredicate skipped) {
		int offset = from;
		while (offset < string.length() && skipped.test(string.codePointAt(offset))) {
			offset = string.offsetByCodePoints(offset, 1);
		}
		return offset;
	}

	private static void add(List<Text> parts, Text text, int from, int to) {
		RenderBudget.spendOnItems(4);
		parts.add(text.substring(from, to));
	}

	/** The characters, after spending the budget for one pass over them. */
	private static String read(Text text) {
		RenderBudget.spendOnCharacters(text.length());
		return text.toString();
	}

}
