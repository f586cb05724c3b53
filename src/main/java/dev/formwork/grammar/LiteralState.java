package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.List;

import dev.formwork.schema.JsonValues;
import dev.formwork.schema.Shapes;
import org.jspecify.annotations.Nullable;

/** Inside {@code true}, {@code false} or {@code null}. */
final class LiteralState extends State implements OpenValue {

	private final Slot slot;

	private final BitSet owners;

	private final String spelling;

	private final int written;

	private LiteralState(Slot slot, BitSet owners, String spelling, int written) {
		this.slot = slot;
		this.owners = owners;
		this.spelling = spelling;
		this.written = written;
	}

	static @Nullable LiteralState open(Slot slot, List<Wish> wishes, int firstByte) {
		BitSet owners = new BitSet();
		for (int owner = 0; owner < wishes.size(); owner++) {
			owners.set(owner, (wishes.get(owner).literals() & Shapes.literalOf(valueOf(firstByte))) != 0);
		}
		return owners.isEmpty() ? null : new LiteralState(slot, owners, spelling(firstByte), 1);
	}

	static String spelling(int firstByte) {
		return (firstByte == 'n') ? "null" : Boolean.toString(firstByte == 't');
	}

	private static Object valueOf(int firstByte) {
		return (firstByte == 'n') ? JsonValues.NULL : firstByte == 't';
	}

	@Override
	@Nullable State step(int b) {
		if (b != spelling.charAt(written)) {
			return null;
		}
		return (written + 1 < spelling.length()) ? new LiteralState(slot, owners, spelling, written + 1)
				: slot.afterValue(owners, valueOf(spelling.charAt(0)));
	}

	@Override
	void collect(TokenNode node, MaskWalk walk) {
		walk.follow(node, spelling.charAt(written), this);
	}

	@Override
	byte[] towardsEnd() {
		return spelling.substring(written).getBytes(StandardCharsets.US_ASCII);
	}

	@Override
	public long cost() {
		return spelling.length() - written + owners.stream().mapToLong(slot::costAfter).min().orElseThrow();
	}

	@Override
	public boolean leavesAChoice() {
		return false;
	}

	@Override
	Slot slot() {
		return slot;
	}

	@Override
	String expected() {
		return "the rest of " + spelling;
	}

}
