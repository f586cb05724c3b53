package dev.formwork.grammar;

import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/** After the root value. Not even whitespace follows. */
final class DocumentEnd extends ParseState {

	/** The document, if it was captured. */
	final @Nullable Object value;

	DocumentEnd(@Nullable Object value) {
		this.value = value;
	}

	@Override
	@Nullable ParseState step(int b) {
		return null;
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
	}

	@Override
	byte[] nextEndingBytes() {
		return new byte[0];
	}

	@Override
	boolean canEnd() {
		return true;
	}

	@Override
	@Nullable ValueStart valueStart() {
		return null;
	}

	@Override
	String expected() {
		return "the end of the document";
	}

}
