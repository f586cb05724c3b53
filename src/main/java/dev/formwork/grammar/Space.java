package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/** Before the one space that must follow a separator. */
final class Space extends State {

	private final Boundary next;

	Space(Boundary next) {
		this.next = next;
	}

	@Override
	@Nullable State step(int b) {
		return (b == ' ') ? next : null;
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
		walk.follow(node, ' ', this);
	}

	@Override
	byte[] towardsEnd() {
		return oneByte(' ');
	}

	@Override
	@Nullable Slot slot() {
		return next.slot();
	}

	@Override
	@Nullable Container container() {
		return next.container();
	}

	@Override
	String expected() {
		return "a space";
	}

}
