package dev.formwork.cfg;

import java.util.List;

import dev.formwork.trie.TokenBits;

/** What may come next at a boundary between terminals. */
final class Column {

	final Expected[] expected;

	final boolean canEnd;

	/** As bits, the bytes that any of the terminals can begin with. */
	final long[] firstBytes = new long[4];

	/** Whether one of the terminals is a token. */
	final boolean hasTokens;

	Column(List<Expected> expected, boolean canEnd) {
		this.expected = expected.toArray(new Expected[0]);
		this.canEnd = canEnd;
		boolean tokens = false;
		for (Expected one : this.expected) {
			TokenBits.addAll(this.firstBytes, one.terminal().firstBytes);
			tokens |= one.terminal().kind instanceof Terminal.Tokens;
		}
		this.hasTokens = tokens;
	}

	/**
	 * A terminal, and what follows it.
	 *
	 * @param position one at which the grammar has it, for the name of its rule;
	 * {@link Rules#DONE} if it is ignored text
	 */
	record Expected(Terminal terminal, Frame frame, int position) {

		/**
		 * False for ignored text, and for a terminal that matches only the empty text.
		 */
		boolean isVisible() {
			return this.position != Rules.DONE
					&& (this.terminal.kind instanceof Terminal.Tokens || TokenBits.count(this.terminal.firstBytes) > 0);
		}

	}

}
