package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.List;

import org.jspecify.annotations.Nullable;

/** An immutable linked list. Appending takes constant time and shares the rest. */
final class PersistentList<T> {

	private final @Nullable PersistentList<T> earlier;

	private final @Nullable T last;

	private PersistentList(@Nullable PersistentList<T> earlier, @Nullable T last) {
		this.earlier = earlier;
		this.last = last;
	}

	static <T> PersistentList<T> empty() {
		return new PersistentList<>(null, null);
	}

	PersistentList<T> plus(T value) {
		return new PersistentList<>(this, value);
	}

	boolean isEmpty() {
		return last == null;
	}

	List<T> toList() {
		List<T> values = new ArrayList<>();
		for (PersistentList<T> link = this; link != null && link.last != null; link = link.earlier) {
			values.add(link.last);
		}
		return values.reversed();
	}

	static String text(PersistentList<Integer> codePoints) {
		StringBuilder text = new StringBuilder();
		codePoints.toList().forEach(text::appendCodePoint);
		return text.toString();
	}

}
