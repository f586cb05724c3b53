package dev.formwork.constraint.reply;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

import dev.formwork.constraint.Channel;
import dev.formwork.constraint.Piece;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.grammar.EndingPart;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Near the end of the budget, keeps an optional value from the client until it is whole,
 * so that {@link WindDown} can still leave it out.
 * <p>
 * A number cannot be cut short without changing it, and nobody knows how long it will be.
 * In <code>[9172,165065769</code> the <em>checkpoint</em> is the document before the
 * comma, and all that follows is held. If the number ends, the checkpoint moves past it.
 * If it cannot, the held text is dropped, and the document closes from the checkpoint.
 */
final class OptionalHoldback {

	/** Output is held only in so many last tokens, and so a stream never lags by more. */
	static final int WINDOW = 64;

	private final List<Piece> held = new ArrayList<>();

	private @Nullable Document checkpoint;

	/**
	 * Takes what a token wrote inside a document.
	 * @return what the client may have now
	 */
	List<Piece> pass(Document before, byte[] symbols, Document after, List<Piece> pieces) {
		List<Piece> released = new ArrayList<>();
		if (!before.continuesNumber(symbols[0])) {
			moveCheckpointTo(before, released);
		}
		this.held.addAll(afterOpenings(before, symbols, pieces, released));
		if (after.cursor().position() != Position.IN_NUMBER) {
			moveCheckpointTo(after, released);
		}
		if (this.checkpoint == null || this.held.size() > WINDOW) {
			released.addAll(releaseWith(List.of()));
		}
		return released;
	}

	/**
	 * A token such as <code>{"</code> opens a container and begins an optional member at
	 * once, so the checkpoint has to stop inside it.
	 * @return what the token wrote after the last such place
	 */
	private List<Piece> afterOpenings(Document before, byte[] symbols, List<Piece> pieces, List<Piece> released) {
		if (pieces.size() != 1) {
			return pieces;
		}
		Channel channel = pieces.getFirst().channel();
		byte[] text = pieces.getFirst().bytes();
		int done = 0;
		for (int end = 1; end < symbols.length; end++) {
			if (symbols[end - 1] != '{' && symbols[end - 1] != '[') {
				continue;
			}
			Output.Pending output = new Output.Pending();
			Phase opened = before.copy().read(Arrays.copyOf(symbols, end), output);
			byte[] written = (output.pieces().size() == 1) ? output.pieces().getFirst().bytes() : Bytes.NONE;
			if (opened instanceof Document document && written.length > done && written.length <= text.length
					&& Arrays.equals(written, 0, written.length, text, 0, written.length)) {
				this.held.add(new Piece(channel, Arrays.copyOfRange(text, done, written.length)));
				done = written.length;
				moveCheckpointTo(document, released);
			}
		}
		// The document itself holds back the start of a member that may be declined.
		return (done == text.length) ? List.of()
				: List.of(new Piece(channel, Arrays.copyOfRange(text, done, text.length)));
	}

	/** Only to a place where the document lacks no value that it did not lack before. */
	private void moveCheckpointTo(Document document, List<Piece> released) {
		if (this.checkpoint == null || Lacking.between(this.checkpoint, document).hasNothingNew()) {
			released.addAll(releaseWith(List.of()));
			this.checkpoint = document;
		}
	}

	/**
	 * Gives up the checkpoint, and returns all that is held with these pieces after it.
	 */
	List<Piece> releaseWith(List<Piece> pieces) {
		this.checkpoint = null;
		if (this.held.isEmpty()) {
			return pieces;
		}
		this.held.addAll(pieces);
		List<Piece> all = List.copyOf(this.held);
		this.held.clear();
		return all;
	}

	/** The checkpoint, if all that the document has had since is optional. */
	@Nullable Document checkpointFor(Document document) {
		if (this.checkpoint == null || this.checkpoint.equals(document)) {
			return null;
		}
		Lacking lacking = Lacking.between(this.checkpoint, document);
		boolean optional = !lacking.then().contains(document.matcher().pointer())
				&& lacking.now().containsAll(lacking.then());
		return optional ? this.checkpoint : null;
	}

	/** Forgets what is held, because the document has gone back to the checkpoint. */
	void drop() {
		this.held.clear();
		this.checkpoint = null;
	}

	/**
	 * The pointers of the values that a document lacked at the checkpoint, and of those
	 * that it lacks now. Both leave out the far parts that the two endings share.
	 */
	private record Lacking(Set<String> then, Set<String> now) {

		@SuppressWarnings("ReferenceEquality")
		static Lacking between(Document checkpoint, Document document) {
			Lacking lacking = new Lacking(new HashSet<>(), new HashSet<>());
			EndingPart earlier = collect(checkpoint.matcher().endingInParts(), lacking.then);
			EndingPart later = collect(document.matcher().endingInParts(), lacking.now);
			while (earlier != later) {
				if (earlier != null && EndingPart.lengthOf(earlier) >= EndingPart.lengthOf(later)) {
					earlier = collect(earlier, lacking.then);
				}
				else {
					later = collect(Objects.requireNonNull(later), lacking.now);
				}
			}
			return lacking;
		}

		/** Returns the next part. */
		private static @Nullable EndingPart collect(EndingPart part, Set<String> pointers) {
			part.text().placeholders().forEach((placeholder) -> pointers.add(placeholder.pointer()));
			return part.rest();
		}

		boolean hasNothingNew() {
			return this.now.stream().allMatch(this::wasLacking);
		}

		/**
		 * A lacking value may turn out to be a container, which lacks members in turn.
		 */
		private boolean wasLacking(String pointer) {
			for (int end = pointer.length(); end >= 0; end = pointer.lastIndexOf('/', end - 1)) {
				if (this.then.contains(pointer.substring(0, end))) {
					return true;
				}
			}
			return false;
		}

	}

}
