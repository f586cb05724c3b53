package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/** After the root value. Not even whitespace follows. */
final class Done extends State {

	/** The document, if it was captured. */
	final @Nullable Object value;

	Done(@Nullable Object value) {
		this.value = value;
	}

	@Override
	@Nullable State step(int b) {
		return null;
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
	}

	@Override
	byte[] towardsEnd() {
		return new byte[0];
	}

	@Override
	boolean canEnd() {
		return true;
	}

	@Override
	@Nullable Slot slot() {
		return null;
	}

	@Override
	String expected() {
		return "the end of the document";
	}

}
