package dev.formwork.grammar;

import org.jspecify.annotations.Nullable;

/** After a key. */
final class Colon extends Boundary {

	private final Slot value;

	Colon(Slot value) {
		this.value = value;
	}

	@Override
	int maxRun() {
		return value.maxRun();
	}

	@Override
	@Nullable State mark(int b) {
		return (b == ':') ? value.spacing.afterSeparator(value) : null;
	}

	@Override
	void collectMarks(TokenNode node, MaskWalk walk) {
		walk.follow(node, ':', this);
	}

	@Override
	byte[] towardsEnd() {
		return oneByte(':');
	}

	@Override
	Slot slot() {
		return value;
	}

	@Override
	String expected() {
		return ":";
	}

}
