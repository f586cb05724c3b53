package dev.formwork.grammar;

import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/** After a key, before its colon. */
final class BeforeColon extends Boundary {

	private final ValueStart value;

	BeforeColon(ValueStart value) {
		this.value = value;
	}

	@Override
	int maxRun() {
		return value.maxRun();
	}

	@Override
	@Nullable ParseState stepNonWhitespace(int b) {
		return (b == ':') ? value.spacing.afterSeparator(value) : null;
	}

	@Override
	void collectAfterWhitespace(TokenNode node, MaskWalk walk) {
		walk.follow(node, ':', this);
	}

	@Override
	byte[] nextEndingBytes() {
		return Bytes.of(':');
	}

	@Override
	ValueStart valueStart() {
		return value;
	}

	@Override
	String expected() {
		return ":";
	}

}
