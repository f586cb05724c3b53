package dev.formwork.tensor;

import dev.formwork.support.Internal;

/**
 * The gated delta rule (Yang, Kautz and Hatamizadeh, "Gated Delta Networks", 2024). Each
 * value head keeps a matrix {@code S} of {@code keySize} by {@code valueSize} floats, and
 * each token does: <pre>
 * S *= exp(-rate * softplus(step + stepBias))
 * S += transpose(key) * sigmoid(strength) * (value - key * S)
 * output = query * S
 * </pre> Consecutive value heads share a query and a key. A model makes each instance
 * once, so a backend may cache its numbers by identity.
 */
@Internal
public final class DeltaRule {

	private final int keyHeads;

	private final int keySize;

	private final int valueSize;

	private final float[] rates;

	private final float[] stepBiases;

	/**
	 * @param rates one for each value head
	 * @param stepBiases the same
	 */
	public DeltaRule(int keyHeads, int keySize, int valueSize, float[] rates, float[] stepBiases) {
		this.keyHeads = keyHeads;
		this.keySize = keySize;
		this.valueSize = valueSize;
		this.rates = rates.clone();
		this.stepBiases = stepBiases.clone();
	}

	public int keyHeads() {
		return this.keyHeads;
	}

	public int valueHeads() {
		return this.rates.length;
	}

	/** How many value heads share a query and a key. */
	public int sharing() {
		return valueHeads() / this.keyHeads;
	}

	public int keySize() {
		return this.keySize;
	}

	public int valueSize() {
		return this.valueSize;
	}

	public float rate(int valueHead) {
		return this.rates[valueHead];
	}

	public float stepBias(int valueHead) {
		return this.stepBiases[valueHead];
	}

	public long stateBytes() {
		return (long) valueHeads() * this.keySize * this.valueSize * Float.BYTES;
	}

	/**
	 * What the tokens of a pass bring, with heads side by side in each row.
	 *
	 * @param steps one column for each value head
	 * @param strengths the same
	 */
	public record Inputs(Tensor queries, Tensor keys, Tensor values, Tensor steps, Tensor strengths) {
	}

}
