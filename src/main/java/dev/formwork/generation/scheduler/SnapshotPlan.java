package dev.formwork.generation.scheduler;

import java.util.NavigableSet;
import java.util.TreeSet;

import dev.formwork.text.Vocabulary;

/**
 * The lengths at which a sequence's recurrent state is to be saved.
 * <p>
 * Recurrent state cannot be rewound, so a later prompt can reuse a prefix only if a
 * snapshot was taken at its end. A snapshot takes tens of megabytes, so few are planned,
 * at the places where prompts are likely to part:
 * <ul>
 * <li>After the first turn, which is the system prompt if there is one.
 * <li>After the last turn, before the assistant's header. A chat's next prompt parts
 * there if the template prints a past reply otherwise than the model wrote it, such as
 * without its reasoning.
 * <li>Where another prompt has been seen to part from this one.
 * </ul>
 */
final class SnapshotPlan {

	private final NavigableSet<Integer> lengths = new TreeSet<>();

	/** A turn ends with one of the tokens that end a reply. */
	void addTurnEnds(Sequence sequence, Vocabulary vocabulary) {
		int first = 0;
		int last = 0;
		for (int length = 1; length < sequence.promptLength(); length++) {
			if (vocabulary.isEnd(sequence.tokens()[length - 1])) {
				first = (first == 0) ? length : first;
				last = length;
			}
		}
		add(first);
		add(last);
	}

	void add(int length) {
		this.lengths.add(length);
	}

	/** Whether a snapshot is due at this length. It is then no longer planned. */
	boolean take(int length) {
		return this.lengths.remove(length);
	}

	/** The next planned length after this one, or {@link Integer#MAX_VALUE}. */
	int next(int length) {
		Integer next = this.lengths.higher(length);
		return (next != null) ? next : Integer.MAX_VALUE;
	}

}
