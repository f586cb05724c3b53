package dev.formwork.grammar;

import java.util.ArrayList;
import java.util.List;

import org.jspecify.annotations.Nullable;

/** A list that grows by one in constant time and leaves the shorter one as it was. */
final class Chain<T> {

	private final @Nullable Chain<T> earlier;

	private final @Nullable T last;

	private Chain(@Nullable Chain<T> earlier, @Nullable T last) {
		this.earlier = earlier;
		this.last = last;
	}

	static <T> Chain<T> empty() {
		return new Chain<>(null, null);
	}

	Chain<T> plus(T value) {
		return new Chain<>(this, value);
	}

	boolean isEmpty() {
		return last == null;
	}

	List<T> toList() {
		List<T> values = new ArrayList<>();
		for (Chain<T> link = this; link != null && link.last != null; link = link.earlier) {
			values.add(link.last);
		}
		return values.reversed();
	}

	static String text(Chain<Integer> codePoints) {
		StringBuilder text = new StringBuilder();
		codePoints.toList().forEach(text::appendCodePoint);
		return text.toString();
	}

}
