package dev.formwork.span;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import dev.formwork.support.Internal;

/**
 * Finds where a value stands in a request's messages, letter for letter and between
 * {@link WordBoundaries}. It keeps no index, and a search takes time linear in the texts
 * and the value. Safe for use by several threads.
 */
@Internal
public final class SpanFinder {

	private final List<String> texts;

	private final long length;

	/**
	 * @param texts one for each message, and empty for a message that is not searched
	 */
	public SpanFinder(List<String> texts) {
		this.texts = List.copyOf(texts);
		this.length = texts.stream().mapToLong(String::length).sum();
	}

	/** The chars of all the texts, which is what a search may have to read. */
	public long length() {
		return length;
	}

	/** The value's first place in the latest message that has it. */
	public Optional<Span> find(String value) {
		return firstPlaces(value, 1).stream().findFirst();
	}

	/** Whether the value stands in more than one place. */
	public boolean isRepeated(String value) {
		return firstPlaces(value, 2).size() == 2;
	}

	private List<Span> firstPlaces(String value, int most) {
		if (value.isEmpty() || value.length() > length) {
			return List.of();
		}
		int[] wanted = value.codePoints().toArray();
		int[] borders = borders(wanted);
		List<Span> places = new ArrayList<>();
		for (int message = texts.size() - 1; message >= 0 && places.size() < most; message--) {
			for (int start : startsIn(texts.get(message), value.length(), wanted, borders, most - places.size())) {
				places.add(new Span(message, start, start + wanted.length));
			}
		}
		return places;
	}

	/**
	 * The search of Knuth, Morris and Pratt. {@link String#indexOf} would take quadratic
	 * time on repetitive text.
	 */
	private static List<Integer> startsIn(String text, int chars, int[] wanted, int[] borders, int most) {
		List<Integer> starts = new ArrayList<>();
		int matched = 0;
		for (int offset = 0, read = 1; offset < text.length() && starts.size() < most; read++) {
			int c = text.codePointAt(offset);
			offset += Character.charCount(c);
			matched = extend(matched, c, wanted, borders);
			if (matched == wanted.length) {
				int before = (offset == chars) ? WordBoundaries.EDGE : text.codePointBefore(offset - chars);
				int after = (offset == text.length()) ? WordBoundaries.EDGE : text.codePointAt(offset);
				if (WordBoundaries.mayBegin(before, wanted[0]) && WordBoundaries.mayEnd(c, after)) {
					starts.add(read - matched);
				}
				matched = borders[matched - 1];
			}
		}
		return starts;
	}

	/** For each prefix, the length of the longest shorter prefix that also ends it. */
	private static int[] borders(int[] wanted) {
		int[] borders = new int[wanted.length];
		for (int i = 1; i < wanted.length; i++) {
			borders[i] = extend(borders[i - 1], wanted[i], wanted, borders);
		}
		return borders;
	}

	private static int extend(int matched, int c, int[] wanted, int[] borders) {
		while (matched > 0 && wanted[matched] != c) {
			matched = borders[matched - 1];
		}
		return (wanted[matched] == c) ? matched + 1 : 0;
	}

	/**
	 * A place in a message, in code points.
	 *
	 * @param end is exclusive
	 */
	public record Span(int message, int start, int end) {
	}

}
