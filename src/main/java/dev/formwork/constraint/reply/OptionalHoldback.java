package dev.formwork.constraint.reply;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import dev.formwork.constraint.Piece;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.grammar.Ending.Placeholder;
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

	/** The values that the document lacked at the checkpoint. */
	private Set<String> lacking = Set.of();

	/**
	 * Takes what a token wrote inside a document.
	 * @return what the client may have now
	 */
	List<Piece> pass(Document before, byte[] symbols, Document after, List<Piece> pieces) {
		List<Piece> released = new ArrayList<>();
		if (!before.continuesNumber(symbols[0])) {
			moveCheckpointTo(before, released);
		}
		this.held.addAll(pieces);
		if (after.cursor().position() != Position.IN_NUMBER) {
			moveCheckpointTo(after, released);
		}
		if (this.checkpoint == null || this.held.size() > WINDOW) {
			released.addAll(releaseWith(List.of()));
		}
		return released;
	}

	/** Only to a place where the document lacks no value that it did not lack before. */
	private void moveCheckpointTo(Document document, List<Piece> released) {
		Set<String> lacking = lackingIn(document);
		if (this.checkpoint == null || lacking.stream().allMatch(this::wasLacking)) {
			released.addAll(releaseWith(List.of()));
			this.checkpoint = document;
			this.lacking = lacking;
		}
	}

	/** A lacking value may turn out to be a container, which lacks members in turn. */
	private boolean wasLacking(String pointer) {
		for (int end = pointer.length(); end >= 0; end = pointer.lastIndexOf('/', end - 1)) {
			if (this.lacking.contains(pointer.substring(0, end))) {
				return true;
			}
		}
		return false;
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
		boolean optional = this.checkpoint != null && !this.checkpoint.equals(document)
				&& !this.lacking.contains(document.matcher().pointer())
				&& lackingIn(document).containsAll(this.lacking);
		return optional ? this.checkpoint : null;
	}

	/** Forgets what is held, because the document has gone back to the checkpoint. */
	void drop() {
		this.held.clear();
		this.checkpoint = null;
	}

	private static Set<String> lackingIn(Document document) {
		return document.matcher()
			.ending()
			.placeholders()
			.stream()
			.map(Placeholder::pointer)
			.collect(Collectors.toSet());
	}

}
