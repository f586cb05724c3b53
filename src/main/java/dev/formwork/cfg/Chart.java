package dev.formwork.cfg;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.Frame.Return;
import org.jspecify.annotations.Nullable;

/**
 * What has been worked out about one grammar, for all its texts: its {@link Frame}s, the
 * {@link Column} after each, and their masks. Texts keep coming back to the same few, so
 * most tokens cost a few look-ups.
 * <p>
 * It is only a cache, and empties itself when it is full. No frame points to what comes
 * after it, so all is freed then but the frames that a text still has open. Safe for use
 * by several threads.
 */
final class Chart {

	private static final long MOST_BYTES = 16 << 20;

	private static final int BYTES_PER_ENTRY = 150;

	private static final int BYTES_PER_ITEM = 40;

	private final Rules rules;

	private final List<Terminal> ignored;

	private final Map<List<Return>, Frame> frames = new ConcurrentHashMap<>();

	private final Map<Frame.Recursion, Frame[]> recursiveFrames = new ConcurrentHashMap<>();

	private final Map<Frame, Column> columns = new ConcurrentHashMap<>();

	private final Map<Object, long[]> masks = new ConcurrentHashMap<>();

	/** Many places have the same mask. */
	private final Map<Mask, long[]> distinctMasks = new ConcurrentHashMap<>();

	private final AtomicLong bytes = new AtomicLong();

	Chart(Rules rules, List<Terminal> ignored) {
		this.rules = rules;
		this.ignored = ignored;
	}

	Column after(Frame completed) {
		Column column = this.columns.get(completed);
		if (column == null) {
			column = new Closure(this.rules, this).after(completed, this.ignored);
			column = keep(this.columns, completed, column, (long) BYTES_PER_ITEM * column.expected.length);
		}
		return column;
	}

	/**
	 * The column after several terminals that end at one place. Joining them there is
	 * what keeps an ambiguous grammar polynomial.
	 */
	Column after(List<Frame> completed) {
		if (completed.size() == 1) {
			return after(completed.getFirst());
		}
		int weight = completed.stream().mapToInt((frame) -> frame.weight).max().orElseThrow() + completed.size();
		return after(frameOf(completed.stream().map((frame) -> new Return(Rules.DONE, frame)).toList(), weight));
	}

	/**
	 * The frame with these ways on. One that has nothing left to read is a tail call, and
	 * is replaced by its own frame's ways. So a rule that recurses on the right comes
	 * back to the same frame, which is what Leo's items do for Earley's parser.
	 */
	Frame frameOf(List<Return> ways, int weight) {
		Return first = ways.getFirst();
		if (first.position() == Rules.DONE && ways.stream().allMatch(first::equals)) {
			return first.frame();
		}
		List<Return> returns = (ways.size() == 1) ? List.of(first) : withoutTailCalls(ways);
		Frame frame = this.frames.get(returns);
		if (frame == null) {
			frame = new Frame(returns.hashCode(), weight + returns.size(), null, Rules.END);
			frame.returns = returns;
			for (Return way : returns) {
				frame.offer(way, this.rules);
			}
			frame = keep(this.frames, returns, frame, (long) BYTES_PER_ITEM * returns.size());
		}
		return frame;
	}

	private static List<Return> withoutTailCalls(List<Return> ways) {
		Set<Return> returns = new HashSet<>();
		for (Return way : ways) {
			if (way.position() == Rules.DONE && way.frame().recursion == null && !way.frame().equals(Frame.ACCEPT)) {
				WorkBudget.charge(2L * way.frame().returns.size());
				returns.addAll(way.frame().returns);
			}
			else {
				returns.add(way);
			}
		}
		Return[] sorted = returns.toArray(new Return[0]);
		Arrays.sort(sorted);
		return List.of(sorted);
	}

	/** The frames of a left-recursive component's members, in their order. */
	Frame[] framesOf(int[] members, Frame.Recursion recursion, int weight) {
		Frame[] known = this.recursiveFrames.get(recursion);
		return (known != null) ? known
				: keep(this.recursiveFrames, recursion, RecursiveFrames.of(members, recursion, weight, this.rules),
						(long) BYTES_PER_ENTRY * members.length + 2L * BYTES_PER_ITEM * recursion.calls().size());
	}

	/**
	 * Finds or makes the mask at a place.
	 * @param place a column or a scan
	 * @return shared, and not to be changed
	 */
	long[] mask(Object place, Supplier<long[]> maker) {
		long[] mask = this.masks.get(place);
		if (mask == null) {
			mask = maker.get();
			mask = keep(this.masks, place, keep(this.distinctMasks, new Mask(mask), mask, 8L * mask.length), 0);
		}
		return mask;
	}

	/**
	 * Returns the value that the map has in the end, which another thread may have put
	 * there.
	 */
	private <K, V> V keep(Map<K, V> map, K key, V value, long size) {
		V earlier = map.putIfAbsent(key, value);
		if (earlier == null && this.bytes.addAndGet(BYTES_PER_ENTRY + size) > MOST_BYTES) {
			this.bytes.set(0);
			List.of(this.frames, this.recursiveFrames, this.columns, this.masks, this.distinctMasks)
				.forEach(Map::clear);
		}
		return (earlier != null) ? earlier : value;
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Mask(long[] words) {

		@Override
		public boolean equals(@Nullable Object other) {
			return other instanceof Mask mask && Arrays.equals(this.words, mask.words);
		}

		@Override
		public int hashCode() {
			long sum = 0;
			// Unlike Arrays.hashCode, this loop is vectorised.
			for (long word : this.words) {
				sum += word ^ (word >>> 29);
			}
			return Long.hashCode(sum);
		}

	}

}
