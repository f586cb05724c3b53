package dev.formwork.template;

import java.util.BitSet;
import java.util.List;

import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A string that knows which of its characters the template wrote (markup), and which came
 * from its input.
 * <p>
 * In {@code '<|user|>' + message.content}, the first eight characters are markup and the
 * rest is not. The template cannot see the difference, so it renders as it would under
 * Jinja. The tokenizer reads control tokens only in markup, so a user cannot write one.
 * An operation that does not track markup returns plain text, which at worst loses a
 * control token.
 */
public final class Text implements Comparable<Text> {

	/** A text of this length fits no model's context. */
	private static final int MAX_LENGTH = 1 << 25;

	private static final BitSet NO_MARKUP = new BitSet(0);

	static final Text EMPTY = plain("");

	private final String value;

	private final BitSet markup;

	private Text(String value, BitSet markup) {
		this.value = value;
		this.markup = markup;
	}

	/**
	 * Text that counts as the template's own, such as the spelling of a control token.
	 */
	public static Text markup(String value) {
		BitSet all = new BitSet(value.length());
		all.set(0, value.length());
		return new Text(value, all);
	}

	/** The parts one after another, each with its markup. For use outside a rendering. */
	@Internal
	public static Text join(List<Text> parts) {
		return RenderBudget.run(() -> {
			Builder joined = new Builder();
			parts.forEach(joined::append);
			return joined.build();
		});
	}

	@Internal
	public static Text plain(String value) {
		return new Text(value, NO_MARKUP);
	}

	/** The offsets of the characters that are markup. */
	public BitSet markupOffsets() {
		return (BitSet) this.markup.clone();
	}

	int length() {
		return this.value.length();
	}

	Text substring(int from, int to) {
		RenderBudget.spendOnCharacters(to - from);
		return new Text(this.value.substring(from, to), this.markup.isEmpty() ? NO_MARKUP : this.markup.get(from, to));
	}

	/** A text derived from this one as a whole: markup only if all of this one is. */
	Text derive(String value) {
		RenderBudget.spendOnCharacters(value.length());
		return (length() > 0 && this.markup.nextClearBit(0) >= length()) ? markup(value) : plain(value);
	}

	/** Python's whitespace, which is wider than Java's. */
	static boolean isSpace(int c) {
		return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0x85;
	}

	/** Being comparable keeps a hash map fast even if its keys were chosen to collide. */
	@Override
	public int compareTo(Text other) {
		return this.value.compareTo(other.value);
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof Text text && this.value.equals(text.value);
	}

	@Override
	public int hashCode() {
		return this.value.hashCode();
	}

	@Override
	public String toString() {
		return this.value;
	}

	static final class Builder {

		private final StringBuilder value = new StringBuilder();

		private final BitSet markup = new BitSet(0);

		Builder append(String plain) {
			RenderBudget.spendOnCharacters(plain.length());
			if (plain.length() > MAX_LENGTH - this.value.length()) {
				throw new TemplateException("The rendered text is too long");
			}
			this.value.append(plain);
			return this;
		}

		Builder append(Text text) {
			int offset = this.value.length();
			append(text.value);
			for (int from = text.markup.nextSetBit(0); from >= 0;) {
				int to = text.markup.nextClearBit(from);
				this.markup.set(offset + from, offset + to);
				from = text.markup.nextSetBit(to);
			}
			return this;
		}

		Text build() {
			return new Text(this.value.toString(), (BitSet) this.markup.clone());
		}

	}

}
