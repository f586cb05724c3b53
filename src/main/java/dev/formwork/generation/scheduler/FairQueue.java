package dev.formwork.generation.scheduler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Holds a model's sequences, running or not, in the order of their claim to a slot in the
 * batch. For the model's thread only.
 * <p>
 * API keys take turns, and within a key its requests do, the oldest first. If key A has
 * sent a request with three choices and then one with one, and key B a request with one,
 * the order is A1, B, A2, A1, A1. The oldest request is always first, so none starves.
 * <p>
 * That alone would keep a short request waiting behind a full batch of long ones. So a
 * quarter of the slots go to newcomers, for their first steps. A request that needs more
 * then waits for its turn.
 */
final class FairQueue {

	private static final int NEWCOMER_STEPS = 32;

	private final int batchSize;

	private List<ScheduledSequence> sequences = new ArrayList<>();

	private boolean ranked;

	FairQueue(int batchSize) {
		this.batchSize = batchSize;
	}

	void add(ScheduledSequence scheduled) {
		this.sequences.add(scheduled);
		this.ranked = false;
	}

	void removeIf(Predicate<ScheduledSequence> isRemoved) {
		if (this.sequences.removeIf(isRemoved)) {
			this.ranked = false;
		}
	}

	int size() {
		return this.sequences.size();
	}

	/** The order by turns alone. */
	List<ScheduledSequence> byTurn() {
		if (!this.ranked) {
			this.sequences.sort(Comparator.comparingLong((ScheduledSequence scheduled) -> scheduled.owner().arrival())
				.thenComparingLong((scheduled) -> scheduled.number));
			this.sequences = interleave(group(this.sequences, (owner) -> owner.tenant().key()).stream()
				.map((ofKey) -> interleave(group(ofKey, Sequence.Owner::requestId)))
				.toList());
			this.ranked = true;
		}
		return this.sequences;
	}

	/** The order in which slots are given, with the newcomers moved forward. */
	List<ScheduledSequence> byClaim() {
		List<ScheduledSequence> byTurn = byTurn();
		if (byTurn.size() <= this.batchSize) {
			return byTurn;
		}
		int kept = this.batchSize - this.batchSize / 4;
		List<ScheduledSequence> order = new ArrayList<>(byTurn.subList(0, kept));
		List<ScheduledSequence> others = new ArrayList<>();
		Set<String> requests = new HashSet<>();
		order.forEach((scheduled) -> requests.add(scheduled.owner().requestId()));
		for (ScheduledSequence scheduled : byTurn.subList(kept, byTurn.size())) {
			boolean isNewcomer = order.size() < this.batchSize && requests.add(scheduled.owner().requestId())
					&& scheduled.steps < NEWCOMER_STEPS;
			(isNewcomer ? order : others).add(scheduled);
		}
		order.addAll(others);
		return order;
	}

	/** Whether a sequence would have a slot even if it were no newcomer. */
	boolean hasTurn(ScheduledSequence scheduled) {
		return byTurn().subList(0, Math.min(size(), this.batchSize)).contains(scheduled);
	}

	private static List<List<ScheduledSequence>> group(List<ScheduledSequence> sequences,
			Function<Sequence.Owner, String> by) {
		return List.copyOf(sequences.stream()
			.collect(Collectors.groupingBy((scheduled) -> by.apply(scheduled.owner()), LinkedHashMap::new,
					Collectors.toList()))
			.values());
	}

	/** The first of each list, then the second of each, and so on. */
	private static List<ScheduledSequence> interleave(List<List<ScheduledSequence>> lists) {
		List<ScheduledSequence> all = new ArrayList<>();
		Queue<Iterator<ScheduledSequence>> turns = new ArrayDeque<>(lists.stream().map(List::iterator).toList());
		for (Iterator<ScheduledSequence> turn = turns.poll(); turn != null; turn = turns.poll()) {
			all.add(turn.next());
			if (turn.hasNext()) {
				turns.add(turn);
			}
		}
		return all;
	}

}
