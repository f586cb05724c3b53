package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/** A place between two JSON tokens, before any whitespace. */
abstract class Boundary extends State {

	/** How much whitespace may come here. */
	abstract int maxRun();

	/** The state after the first byte of the next JSON token. */
	abstract @Nullable State mark(int b);

	/** As {@link #collect}, where whitespace has been skipped. */
	abstract void collectMarks(TokenNode node, MaskWalk walk);

	@Override
	final @Nullable State step(int b) {
		return step(b, 0);
	}

	private @Nullable State step(int b, int run) {
		return !Spacing.isWhitespace(b) ? mark(b) : (run < maxRun()) ? new Gap(run + 1) : null;
	}

	@Override
	final void collect(TokenNode node, MaskWalk walk) {
		collect(node, walk, maxRun());
	}

	private void collect(TokenNode node, MaskWalk walk, int room) {
		if (room == 0 || !node.mayHaveWhitespace()) {
			collectMarks(node, walk);
			return;
		}
		WhitespaceSplit split = node.whitespace();
		walk.allow(split.blankTokens(room));
		collectMarks(split.afterRun(room), walk);
	}

	/** The same place, after some whitespace. */
	final class Gap extends State {

		private final int run;

		private Gap(int run) {
			this.run = run;
		}

		Boundary boundary() {
			return Boundary.this;
		}

		@Override
		@Nullable State step(int b) {
			return boundary().step(b, run);
		}

		@Override
		void collect(TokenNode node, MaskWalk walk) {
			boundary().collect(node, walk, maxRun() - run);
		}

		@Override
		byte[] towardsEnd() {
			return boundary().towardsEnd();
		}

		@Override
		Matcher.@Nullable Cap reachedCap() {
			return (run == maxRun()) ? Matcher.Cap.WHITESPACE : null;
		}

		@Override
		@Nullable Slot slot() {
			return boundary().slot();
		}

		@Override
		@Nullable Container container() {
			return boundary().container();
		}

		@Override
		String expected() {
			return boundary().expected();
		}

	}

}
