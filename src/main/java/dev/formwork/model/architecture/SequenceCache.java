package dev.formwork.model.architecture;

import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import dev.formwork.model.LanguageModel;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.RecurrentState;
import org.jspecify.annotations.Nullable;

/**
 * What all the layers keep of one sequence.
 * <p>
 * Full attention's keys and values can be cut at any length. A recurrent state exists
 * only at the present one, and a sliding window only at recent ones. So a snapshot keeps
 * just the states and the windows, and a copy of that prefix joins them to the other
 * layers, cut there. A snapshot copies the windows only when they are about to slide past
 * it, so in a short sequence it costs nothing.
 */
final class SequenceCache implements LanguageModel.Cache {

	/** The first, which is usually the system prompt's, and the two latest. */
	private static final int MAX_SNAPSHOTS = 3;

	private final AttentionCaches attention;

	private States states;

	private final NavigableMap<Integer, Snapshot> snapshots = new TreeMap<>();

	private int length;

	/** The length before a tentative pass. */
	private int settledLength;

	/** The states before a tentative pass, or null if there is none. */
	private @Nullable States settled;

	private SequenceCache(AttentionCaches attention, States states, int length) {
		this.attention = attention;
		this.states = states;
		this.length = length;
	}

	static SequenceCache empty(Backend backend, List<Mixer.Memory> layers) {
		List<List<RecurrentState>> states = layers.stream()
			.map((layer) -> Stream.generate(RecurrentState::new).limit(layer.states()).toList())
			.toList();
		return new SequenceCache(AttentionCaches.empty(backend, layers),
				new States(states, layers.stream().mapToLong(Mixer.Memory::stateBytes).sum()), 0);
	}

	KvCache keysAndValues(int layer) {
		return this.attention.layer(layer);
	}

	RecurrentState state(int layer, int index) {
		return this.states.byLayer().get(layer).get(index);
	}

	/** Frees what the next pass cannot see, and no snapshot needs. */
	void slideWindows() {
		this.snapshots.headMap(this.attention.shortestPrefixAt(this.length), false)
			.replaceAll((at, snapshot) -> (snapshot.windows() != null) ? snapshot
					: new Snapshot(snapshot.states(), this.attention.copyWindows(at)));
		this.attention.slideTo(this.length);
	}

	/** Accepts what a pass has written for this many tokens. */
	void commit(int tokens) {
		this.states.byLayer().forEach((layer) -> layer.forEach(RecurrentState::commit));
		this.length += tokens;
	}

	@Override
	public void beginTentative() {
		releaseSettled();
		this.settled = this.states.copy();
		this.settledLength = this.length;
	}

	/** Keys and values beyond the length are left for the next pass to write over. */
	@Override
	public void truncate(int length) {
		States before = Objects.requireNonNull(this.settled, "No pass was tentative");
		Objects.checkFromToIndex(this.settledLength, length, this.length);
		if (length < this.length && !this.states.isEmpty()) {
			this.settled = this.states;
			this.states = before;
			this.length = this.settledLength;
		}
		else {
			this.length = length;
		}
		releaseSettled();
	}

	private void releaseSettled() {
		if (this.settled != null) {
			this.settled.close();
			this.settled = null;
		}
	}

	@Override
	public int length() {
		return this.length;
	}

	@Override
	public int restorable(int length) {
		Objects.checkFromToIndex(0, length, this.length);
		return isLive(length) ? length : Objects.requireNonNullElse(this.snapshots.floorKey(length), 0);
	}

	/** Whether a prefix can be copied without a snapshot. */
	private boolean isLive(int prefix) {
		return prefix == this.length || (this.states.isEmpty() && prefix >= this.attention.shortestPrefix());
	}

	@Override
	public SequenceCache copyPrefix(int length) {
		return prefix(length, false);
	}

	@Override
	public SequenceCache takePrefix(int length) {
		try {
			return prefix(length, true);
		}
		finally {
			close();
		}
	}

	private SequenceCache prefix(int length, boolean consume) {
		requireRestorable(length);
		Snapshot source = isLive(length) ? new Snapshot(this.states, null) : this.snapshots.get(length);
		AttentionCaches windows = (source != null && source.windows() != null) ? source.windows() : this.attention;
		SequenceCache copy = new SequenceCache(this.attention.copyPrefix(length, windows, consume),
				(source != null) ? source.states().copy() : this.states.map((_) -> new RecurrentState()), length);
		// The copy's own windows stand for those of a snapshot at its length.
		this.snapshots.headMap(length, true)
			.forEach((at, snapshot) -> copy.snapshots.put(at, new Snapshot(snapshot.states().copy(),
					(snapshot.windows() != null && at < length) ? snapshot.windows().copyWindows(at) : null)));
		return copy;
	}

	private void requireRestorable(int prefix) {
		if (restorable(prefix) != prefix) {
			throw new IllegalArgumentException("The cache has no snapshot at " + prefix + " tokens");
		}
	}

	@Override
	public void snapshot(int length) {
		requireRestorable(length);
		if (length == 0 || (this.states.isEmpty() && !this.attention.hasWindows())) {
			return;
		}
		this.snapshots.computeIfAbsent(length, (_) -> new Snapshot(this.states.copy(), null));
		if (this.snapshots.size() > MAX_SNAPSHOTS) {
			this.snapshots.tailMap(this.snapshots.firstKey(), false).pollFirstEntry().getValue().close();
		}
	}

	@Override
	public long snapshotBytes() {
		return this.snapshots.entrySet().stream().mapToLong((entry) -> entry.getValue().bytes(entry.getKey())).sum();
	}

	@Override
	public void shrinkSnapshots(long bytes) {
		while (!this.snapshots.isEmpty() && snapshotBytes() > bytes) {
			this.snapshots.pollFirstEntry().getValue().close();
		}
	}

	@Override
	public void close() {
		releaseSettled();
		this.attention.close();
		this.states.close();
		this.snapshots.values().forEach(Snapshot::close);
		this.snapshots.clear();
	}

	/**
	 * What a prefix needs beyond the layers of full attention.
	 *
	 * @param windows null for as long as the cache's own sliding layers hold them
	 */
	private record Snapshot(States states, @Nullable AttentionCaches windows) {

		long bytes(int length) {
			return this.states.bytes() + ((this.windows != null) ? this.windows.bytes(length) : 0);
		}

		void close() {
			this.states.close();
			if (this.windows != null) {
				this.windows.close();
			}
		}

	}

	/** The recurrent states of all layers at one length. */
	private record States(List<List<RecurrentState>> byLayer, long bytes) {

		boolean isEmpty() {
			return this.bytes == 0;
		}

		States copy() {
			return map(RecurrentState::copy);
		}

		States map(UnaryOperator<RecurrentState> change) {
			return new States(this.byLayer.stream().map((layer) -> layer.stream().map(change).toList()).toList(),
					this.bytes);
		}

		void close() {
			this.byLayer.forEach((layer) -> layer.forEach(RecurrentState::close));
		}

	}

}
