package dev.formwork.generation.scheduler;

import java.util.NavigableSet;
import java.util.TreeSet;

import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/**
 * The lengths at which a sequence's recurrent states and sliding windows are to be saved.
 * <p>
 * Neither can be rewound far, so a later prompt can reuse an early prefix only if a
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

	/** A planned length of at most this one, which is then no longer planned. */
	@Nullable Integer pollDue(int length) {
		return this.lengths.headSet(length, true).pollFirst();
	}

	/** The next planned length after this one, or {@link Integer#MAX_VALUE}. */
	int next(int length) {
		Integer next = this.lengths.higher(length);
		return (next != null) ? next : Integer.MAX_VALUE;
	}

}
