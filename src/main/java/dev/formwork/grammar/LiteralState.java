package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.List;

import dev.formwork.schema.JsonValues;
import dev.formwork.schema.Shapes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/** Inside {@code true}, {@code false} or {@code null}. */
final class LiteralState extends ParseState implements OpenValue {

	private final ValueStart valueStart;

	private final BitSet constraintIds;

	private final String spelling;

	private final int written;

	private LiteralState(ValueStart valueStart, BitSet constraintIds, String spelling, int written) {
		this.valueStart = valueStart;
		this.constraintIds = constraintIds;
		this.spelling = spelling;
		this.written = written;
	}

	static @Nullable LiteralState open(ValueStart valueStart, List<ValueConstraint> constraints, int firstByte) {
		BitSet constraintIds = new BitSet();
		for (int id = 0; id < constraints.size(); id++) {
			constraintIds.set(id, (constraints.get(id).literals() & Shapes.literalOf(valueOf(firstByte))) != 0);
		}
		return constraintIds.isEmpty() ? null : new LiteralState(valueStart, constraintIds, spelling(firstByte), 1);
	}

	static String spelling(int firstByte) {
		return (firstByte == 'n') ? "null" : Boolean.toString(firstByte == 't');
	}

	private static Object valueOf(int firstByte) {
		return (firstByte == 'n') ? JsonValues.NULL : firstByte == 't';
	}

	@Override
	@Nullable ParseState step(int b) {
		if (b != spelling.charAt(written)) {
			return null;
		}
		return (written + 1 < spelling.length()) ? new LiteralState(valueStart, constraintIds, spelling, written + 1)
				: valueStart.afterValue(constraintIds, valueOf(spelling.charAt(0)));
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
		walk.follow(node, spelling.charAt(written), this);
	}

	@Override
	byte[] nextEndingBytes() {
		return spelling.substring(written).getBytes(StandardCharsets.US_ASCII);
	}

	@Override
	public long cost() {
		return spelling.length() - written
				+ constraintIds.stream().mapToLong(valueStart::costAfter).min().orElseThrow();
	}

	@Override
	public boolean leavesAChoice() {
		return false;
	}

	@Override
	ValueStart valueStart() {
		return valueStart;
	}

	@Override
	String expected() {
		return "the rest of " + spelling;
	}

}
