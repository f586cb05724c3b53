package dev.formwork.grammar;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Ending.Placeholder;

/**
 * Writes the shortest ending by asking each state for its cheapest next bytes and feeding
 * them back to it, so that an ending is valid by construction.
 */
final class EndingWriter {

	/** The compiler refuses a schema in which any value must be longer. */
	static final int MAX_VALUE_BYTES = 4 << 20;

	private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

	private final List<Placeholder> placeholders = new ArrayList<>();

	private State state;

	private EndingWriter(State start) {
		this.state = (start instanceof Boundary.Gap gap) ? gap.boundary() : start;
	}

	static Ending endingFrom(State start) {
		EndingWriter writer = new EndingWriter(start);
		writer.finish();
		return new Ending(writer.bytes.toByteArray(), List.copyOf(writer.placeholders));
	}

	/** The shortest value that meets a wish. */
	static Object shortestValue(Wish wish) {
		return State.reached(new EndingWriter(Slot.root(new Spacing(0, false), wish, true)).finish().value);
	}

	private Done finish() {
		if (isInsideScalar()) {
			finishBegunScalar();
		}
		while (!(state instanceof Done done)) {
			Slot slot = (state instanceof Container array && !array.isBestClosed()) ? array.firstItem()
					: (state instanceof Slot value) ? value : null;
			if (slot == null) {
				write(state.towardsEnd());
			}
			else {
				openValue(slot);
			}
		}
		return done;
	}

	private void finishBegunScalar() {
		State begun = state;
		finishScalar();
		boolean addsText = (begun instanceof StringState string) ? bytes.size() > 1 || string.isBlank()
				: bytes.size() > 0;
		if (addsText && ((OpenValue) begun).leavesAChoice()) {
			placeholders.add(new Placeholder(begun.pointer(), 0, bytes.size(), true));
		}
	}

	private void openValue(Slot slot) {
		int start = bytes.size();
		state = slot;
		write(slot.towardsEnd());
		boolean chosen = slot.offersAChoice(state);
		if (!(state instanceof Container container)) {
			finishScalar();
		}
		else if (container.isBestClosed()) {
			write(container.towardsEnd());
		}
		else {
			return;
		}
		if (chosen) {
			placeholders.add(new Placeholder(slot.pointer(), start, bytes.size(), false));
		}
	}

	private boolean isInsideScalar() {
		return state instanceof OpenValue && !(state instanceof Container)
				&& !(state instanceof StringState string && string.end.isKey());
	}

	private void finishScalar() {
		while (isInsideScalar()) {
			byte[] next = state.towardsEnd();
			if (next.length == 0) {
				state = State.reached(((NumberState) state).ended());
			}
			write(next);
		}
	}

	private void write(byte[] next) {
		if (bytes.size() > 4 * MAX_VALUE_BYTES) {
			throw new IllegalStateException("The shortest ending is longer than " + 4 * MAX_VALUE_BYTES + " bytes");
		}
		WorkBudget.charge(10L + next.length);
		bytes.writeBytes(next);
		state = State.reached(state.step(next));
	}

}
