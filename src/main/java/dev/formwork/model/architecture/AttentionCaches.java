package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import dev.formwork.model.architecture.Mixer.Heads;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.KvCache;
import org.jspecify.annotations.Nullable;

/**
 * The keys and values of one sequence, in every layer that has them.
 * <p>
 * A layer with a sliding window forgets the positions that no later token can see, 256 at
 * a time and just before a pass. With a window of 1,024, a pass that starts at position
 * 3,000 sees those from 1,977 on, so the layer keeps those from 1,792. Prefixes of fewer
 * than 2,815 tokens can then no longer be copied, since part of their window is gone.
 */
final class AttentionCaches implements AutoCloseable {

	/** A multiple of the steps in which both backends allocate. */
	private static final int FORGOTTEN_AT_ONCE = 256;

	/** The default chunk of prefill, which a layer holds until the pass after it. */
	private static final int TOKENS_OF_A_PASS = 256;

	private final Backend backend;

	/** By layer. */
	private final List<@Nullable Layer> layers;

	/** The layers hold all that a token at this position, or a later one, sees. */
	private int horizon;

	private AttentionCaches(Backend backend, List<@Nullable Layer> layers, int horizon) {
		this.backend = backend;
		this.layers = layers;
		this.horizon = horizon;
	}

	static AttentionCaches empty(Backend backend, List<Mixer.Memory> memories) {
		List<@Nullable Layer> layers = new ArrayList<>();
		for (Mixer.Memory memory : memories) {
			Heads heads = memory.keysAndValues();
			layers.add((heads != null) ? new Layer(heads, backend.newCache(heads.count(), heads.size())) : null);
		}
		return new AttentionCaches(backend, layers, 0);
	}

	/** The most that one layer takes on the way to this many tokens. */
	static long bytes(Backend backend, Heads heads, int tokens) {
		long most = (long) heads.window() + FORGOTTEN_AT_ONCE + TOKENS_OF_A_PASS;
		return backend.cacheBytes(heads.count(), heads.size(), (int) Math.min(tokens, most));
	}

	KvCache layer(int index) {
		return Objects.requireNonNull(this.layers.get(index)).cache();
	}

	boolean hasWindows() {
		return this.layers.stream().anyMatch((layer) -> layer != null && layer.heads().isSliding());
	}

	/** The shortest prefix, other than the empty one, that can be copied. */
	int shortestPrefix() {
		return shortestPrefixAt(this.horizon);
	}

	/** What {@link #shortestPrefix()} would be after sliding to this position. */
	int shortestPrefixAt(int position) {
		int shortest = 0;
		for (Layer layer : this.layers) {
			int first = (layer != null) ? layer.firstKept(position) : 0;
			if (layer != null && first > 0) {
				shortest = Math.max(shortest, first + layer.heads().window() - 1);
			}
		}
		return shortest;
	}

	/** Forgets what no token at or after this position sees. */
	void slideTo(int position) {
		int before = this.horizon;
		this.horizon = Math.max(before, position);
		for (Layer layer : this.layers) {
			if (layer != null && layer.firstKept(this.horizon) > layer.firstKept(before)) {
				layer.cache().forgetBefore(layer.firstKept(this.horizon));
			}
		}
	}

	/** A copy of the sliding layers alone, from which a prefix can be restored later. */
	AttentionCaches copyWindows(int length) {
		List<@Nullable Layer> windows = new ArrayList<>();
		for (Layer layer : this.layers) {
			windows.add((layer != null && layer.heads().isSliding()) ? layer.copyPrefix(length) : null);
		}
		return new AttentionCaches(this.backend, windows, this.horizon);
	}

	/**
	 * A copy of a prefix.
	 * @param windows where the sliding layers come from: this, or a {@link #copyWindows}
	 * @param consume whether to close each layer as soon as it has been copied, so that
	 * the two are never both held whole
	 */
	AttentionCaches copyPrefix(int length, AttentionCaches windows, boolean consume) {
		List<@Nullable Layer> prefixes = new ArrayList<>();
		for (int i = 0; i < this.layers.size(); i++) {
			Layer layer = this.layers.get(i);
			Layer source = (windows.layers.get(i) != null) ? windows.layers.get(i) : layer;
			prefixes.add((source != null) ? source.copyPrefix(length) : null);
			if (consume && layer != null) {
				layer.cache().close();
			}
		}
		return new AttentionCaches(this.backend, prefixes, (length > 0) ? windows.horizon : 0);
	}

	/** What the layers take, given that they hold this many tokens. */
	long bytes(int length) {
		long bytes = 0;
		for (Layer layer : this.layers) {
			if (layer != null) {
				bytes += this.backend.cacheBytes(layer.heads().count(), layer.heads().size(),
						length - layer.firstKept(this.horizon));
			}
		}
		return bytes;
	}

	@Override
	public void close() {
		this.layers.stream().filter(Objects::nonNull).forEach((layer) -> layer.cache().close());
	}

	private record Layer(Heads heads, KvCache cache) {

		int firstKept(int horizon) {
			return Math.max(0, horizon - this.heads.window() + 1) / FORGOTTEN_AT_ONCE * FORGOTTEN_AT_ONCE;
		}

		Layer copyPrefix(int length) {
			return new Layer(this.heads, this.cache.copyPrefix(length));
		}

	}

}
