package dev.formwork.grammar;

import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/** Before the one space that must follow a separator. */
final class BeforeSpace extends ParseState {

	private final Boundary next;

	BeforeSpace(Boundary next) {
		this.next = next;
	}

	@Override
	@Nullable ParseState step(int b) {
		return (b == ' ') ? next : null;
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
		walk.follow(node, ' ', this);
	}

	@Override
	byte[] nextEndingBytes() {
		return Bytes.of(' ');
	}

	@Override
	@Nullable ValueStart valueStart() {
		return next.valueStart();
	}

	@Override
	@Nullable ContainerState container() {
		return next.container();
	}

	@Override
	String expected() {
		return "a space";
	}

}
