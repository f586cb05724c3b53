package dev.formwork.tensor;

import java.util.List;

import dev.formwork.support.Internal;

/**
 * The device that holds one model's weights and runs its operations. A backend and all
 * that it makes are used and closed on the platform thread that opened it.
 * <p>
 * Weights are copied into the backend's own layout before the call that takes them
 * returns, and live until the backend is closed.
 */
public interface Backend extends AutoCloseable {

	/** {@code jvm} or {@code mlx}. */
	String name();

	/** How many bytes of weights and caches the device can hold in all. */
	long memoryLimit();

	/**
	 * The bytes that weights and open caches take, or 0 if the backend keeps no count.
	 */
	default long bytesInUse() {
		return 0;
	}

	/**
	 * Whether a prompt is read faster in passes of thousands of tokens than of hundreds.
	 */
	@Internal
	default boolean prefersLongPasses() {
		return false;
	}

	/** A tensor of one row that outlives every scope, such as a norm's weight. */
	Tensor constant(float[] values);

	Matrix matrix(Weights weights);

	/** One matrix for each expert. All have the same shape, type and quantization. */
	@Internal
	default ExpertMatrices experts(List<Weights> weights) {
		throw new UnsupportedOperationException("The " + name() + " backend has no experts");
	}

	/** An empty cache for one layer of one sequence. */
	KvCache newCache(int heads, int headSize);

	/**
	 * The memory that such a cache takes once it holds this many tokens. Any thread may
	 * ask.
	 */
	long cacheBytes(int heads, int headSize, int tokens);

	/** Opens the scope of one forward pass. Only one is open at a time. */
	Scope openScope();

	/**
	 * Prepares the backend, once its weights are loaded, so that the first pass is not
	 * slow.
	 */
	default void warmUp() {
	}

	@Override
	void close();

}
