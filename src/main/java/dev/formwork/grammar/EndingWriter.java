package dev.formwork.grammar;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Ending.Placeholder;
import org.jspecify.annotations.Nullable;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * Writes the shortest ending by asking each state for its cheapest next bytes and feeding
 * them back to it, so that an ending is valid by construction.
 */
final class EndingWriter {

	/** The compiler refuses a schema in which any value must be longer. */
	static final int MAX_VALUE_BYTES = 4 << 20;

	private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

	private final List<Placeholder> placeholders = new ArrayList<>();

	private ParseState state;

	/** Null to write the ending whole. */
	private @Nullable SharedEndings shared;

	private EndingWriter(ParseState start) {
		this.state = withoutWhitespace(start);
	}

	/** The state that has the same ending, before any whitespace. */
	static ParseState withoutWhitespace(ParseState state) {
		return (state instanceof Boundary.InWhitespace gap) ? gap.boundary() : state;
	}

	/** Writes only as far as the ending differs from earlier ones of the document. */
	static EndingPart partsFrom(ParseState start) {
		EndingWriter writer = new EndingWriter(start);
		SharedEndings shared = new SharedEndings(start, writer.bytes, writer.placeholders);
		writer.shared = shared;
		writer.finish();
		return shared.toParts();
	}

	static Ending endingFrom(ParseState start) {
		EndingWriter writer = new EndingWriter(start);
		writer.finish();
		return new Ending(writer.bytes.toByteArray(), List.copyOf(writer.placeholders));
	}

	/** The shortest value that satisfies a constraint. */
	static Object shortestValue(ValueConstraint constraint) {
		EndingWriter writer = new EndingWriter(ValueStart.root(new Spacing(0, false), constraint, true));
		writer.finish();
		return requireLive(((DocumentEnd) writer.state).value);
	}

	private void finish() {
		if (isInsideScalar()) {
			finishBegunScalar();
		}
		while (!(state instanceof DocumentEnd)
				&& !(shared != null && state instanceof ContainerState place && shared.joinsAt(place))) {
			ValueStart valueStart = (state instanceof ContainerState array && !array.isBestClosed()) ? array.firstItem()
					: (state instanceof ValueStart value) ? value : null;
			if (valueStart == null) {
				write(state.nextEndingBytes());
			}
			else {
				openValue(valueStart);
			}
		}
	}

	private void finishBegunScalar() {
		ParseState begun = state;
		finishScalar();
		boolean addsText = (begun instanceof StringState string) ? bytes.size() > 1 || string.isBlank()
				: bytes.size() > 0;
		if (addsText && ((OpenValue) begun).leavesAChoice()) {
			placeholders.add(new Placeholder(begun.pointer(), 0, bytes.size(), true));
		}
	}

	private void openValue(ValueStart valueStart) {
		int start = bytes.size();
		state = valueStart;
		write(valueStart.nextEndingBytes());
		boolean chosen = valueStart.offersAChoice(state);
		if (!(state instanceof ContainerState container)) {
			finishScalar();
		}
		else if (container.isBestClosed()) {
			write(container.nextEndingBytes());
		}
		else {
			return;
		}
		if (chosen) {
			placeholders.add(new Placeholder(valueStart.pointer(), start, bytes.size(), false));
		}
	}

	private boolean isInsideScalar() {
		return state instanceof OpenValue && !(state instanceof ContainerState)
				&& !(state instanceof StringState string && string.context.isKey());
	}

	private void finishScalar() {
		while (isInsideScalar()) {
			byte[] next = state.nextEndingBytes();
			if (next.length == 0) {
				state = requireLive(((NumberState) state).ended());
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
		state = requireLive(state.step(next));
	}

}
