package dev.formwork.model.architecture;

import java.util.ArrayList;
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
 * Keys and values can be cut at any length, but a recurrent state exists only at the
 * present one. So a snapshot keeps just the states, and a copy of that prefix joins them
 * to the keys and values cut there.
 */
final class SequenceCache implements LanguageModel.Cache {

	/** The first, which is usually the system prompt's, and the two latest. */
	private static final int MAX_SNAPSHOTS = 3;

	/** By layer. */
	private final List<@Nullable KvCache> keysAndValues;

	private final States states;

	private final NavigableMap<Integer, States> snapshots = new TreeMap<>();

	private int length;

	private SequenceCache(List<@Nullable KvCache> keysAndValues, States states, int length) {
		this.keysAndValues = keysAndValues;
		this.states = states;
		this.length = length;
	}

	static SequenceCache empty(Backend backend, List<Mixer.Memory> layers) {
		List<@Nullable KvCache> keysAndValues = new ArrayList<>();
		List<List<RecurrentState>> states = new ArrayList<>();
		for (Mixer.Memory layer : layers) {
			Mixer.Heads heads = layer.keysAndValues();
			keysAndValues.add((heads != null) ? backend.newCache(heads.count(), heads.size()) : null);
			states.add(Stream.generate(RecurrentState::new).limit(layer.states()).toList());
		}
		return new SequenceCache(keysAndValues,
				new States(states, layers.stream().mapToLong(Mixer.Memory::stateBytes).sum()), 0);
	}

	KvCache keysAndValues(int layer) {
		return Objects.requireNonNull(this.keysAndValues.get(layer));
	}

	RecurrentState state(int layer, int index) {
		return this.states.byLayer().get(layer).get(index);
	}

	/** Accepts what a pass has written for this many tokens. */
	void commit(int tokens) {
		this.states.byLayer().forEach((layer) -> layer.forEach(RecurrentState::commit));
		this.length += tokens;
	}

	@Override
	public int length() {
		return this.length;
	}

	@Override
	public int restorable(int length) {
		Objects.checkFromToIndex(0, length, this.length);
		return (this.states.isEmpty() || length == this.length) ? length
				: Objects.requireNonNullElse(this.snapshots.floorKey(length), 0);
	}

	@Override
	public SequenceCache copyPrefix(int length) {
		if (restorable(length) != length) {
			throw new IllegalArgumentException("The cache has no snapshot at " + length + " tokens");
		}
		States source = (length == this.length) ? this.states : this.snapshots.get(length);
		List<@Nullable KvCache> prefixes = new ArrayList<>();
		for (KvCache layer : this.keysAndValues) {
			prefixes.add((layer != null) ? layer.copyPrefix(length) : null);
		}
		SequenceCache copy = new SequenceCache(prefixes,
				(source != null) ? source.map(RecurrentState::copy) : this.states.map((_) -> new RecurrentState()),
				length);
		this.snapshots.headMap(length, true)
			.forEach((at, snapshot) -> copy.snapshots.put(at, snapshot.map(RecurrentState::copy)));
		return copy;
	}

	@Override
	public void snapshot() {
		if (this.states.isEmpty()) {
			return;
		}
		this.snapshots.computeIfAbsent(this.length, (_) -> this.states.map(RecurrentState::copy));
		if (this.snapshots.size() > MAX_SNAPSHOTS) {
			this.snapshots.tailMap(this.snapshots.firstKey(), false).pollFirstEntry().getValue().close();
		}
	}

	@Override
	public long snapshotBytes() {
		return this.snapshots.size() * this.states.bytes();
	}

	@Override
	public void dropSnapshots() {
		this.snapshots.values().forEach(States::close);
		this.snapshots.clear();
	}

	@Override
	public void close() {
		this.keysAndValues.stream().filter(Objects::nonNull).forEach(KvCache::close);
		this.states.close();
		dropSnapshots();
	}

	/** The recurrent states of all layers at one length. */
	private record States(List<List<RecurrentState>> byLayer, long bytes) {

		boolean isEmpty() {
			return this.bytes == 0;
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
