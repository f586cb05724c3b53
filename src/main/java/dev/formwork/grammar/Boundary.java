package dev.formwork.grammar;

import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * A place between two JSON lexemes, such as after a comma. This class reads the
 * whitespace that may come there, and a subclass reads the lexeme after it.
 */
abstract class Boundary extends ParseState {

	private static final long WHITESPACE = 1L << ' ' | 1L << '\n' | 1L << '\t' | 1L << '\r';

	/** How much whitespace may come here. */
	abstract int maxRun();

	/** The state after the first byte of the next lexeme. */
	abstract @Nullable ParseState stepNonWhitespace(int b);

	/** As {@link #collect}, where whitespace has been skipped. */
	abstract void collectAfterWhitespace(TokenNode node, MaskWalk walk);

	@Override
	final @Nullable ParseState step(int b) {
		return step(b, 0);
	}

	private @Nullable ParseState step(int b, int run) {
		return !Bytes.isWhitespace(b) ? stepNonWhitespace(b) : (run < maxRun()) ? new InWhitespace(run + 1) : null;
	}

	@Override
	final void collect(TokenNode node, MaskWalk walk) {
		collect(node, walk, maxRun());
	}

	private void collect(TokenNode node, MaskWalk walk, int room) {
		if (room == 0 || !node.mayContainAny(WHITESPACE)) {
			collectAfterWhitespace(node, walk);
			return;
		}
		WhitespaceTokens tokens = NodeCache.whitespace(node);
		walk.allow(tokens.whitespaceOnly(room));
		collectAfterWhitespace(tokens.afterRun(room), walk);
	}

	/** The same place, after some whitespace. */
	final class InWhitespace extends ParseState {

		private final int run;

		private InWhitespace(int run) {
			this.run = run;
		}

		Boundary boundary() {
			return Boundary.this;
		}

		@Override
		@Nullable ParseState step(int b) {
			return boundary().step(b, run);
		}

		@Override
		void collect(TokenNode node, MaskWalk walk) {
			boundary().collect(node, walk, maxRun() - run);
		}

		@Override
		byte[] nextEndingBytes() {
			return boundary().nextEndingBytes();
		}

		@Override
		Matcher.@Nullable Cap reachedCap() {
			return (run == maxRun()) ? Matcher.Cap.WHITESPACE : null;
		}

		@Override
		@Nullable ValueStart valueStart() {
			return boundary().valueStart();
		}

		@Override
		@Nullable ContainerState container() {
			return boundary().container();
		}

		@Override
		String expected() {
			return boundary().expected();
		}

	}

}
