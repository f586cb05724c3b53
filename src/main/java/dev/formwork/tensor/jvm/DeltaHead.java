package dev.formwork.tensor.jvm;

import java.util.Arrays;

import jdk.incubator.vector.FloatVector;
import org.jspecify.annotations.Nullable;

import dev.formwork.tensor.DeltaRule;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.jvm.JvmRecurrence.Floats;

import static dev.formwork.tensor.jvm.Simd.FLOATS;
import static dev.formwork.tensor.jvm.Simd.LANES;

/**
 * Runs the {@link DeltaRule} for one value head on one thread, on a working copy of the
 * head's matrix. A vector's lanes are columns of the matrix, so no sum crosses lanes.
 */
final class DeltaHead {

	/** Two vectors at once keep the processor busy while each sum waits for the last. */
	private static final int STRIP = 2 * LANES;

	private int head;

	/** The distance between the matrix's rows, a whole number of strips. */
	private int stride;

	private float[] matrix = {};

	/** Holds a token's value, and then its output. */
	private float[] row = {};

	void load(DeltaRule rule, int valueHead, @Nullable Floats state) {
		this.head = valueHead;
		this.stride = Simd.roundUp(rule.valueSize(), STRIP);
		if (this.matrix.length != rule.keySize() * this.stride || this.row.length != this.stride) {
			this.matrix = new float[rule.keySize() * this.stride];
			this.row = new float[this.stride];
		}
		for (int key = 0; key < rule.keySize(); key++) {
			Floats.read(state, index(rule, key), this.matrix, key * this.stride, rule.valueSize());
			Arrays.fill(this.matrix, key * this.stride + rule.valueSize(), (key + 1) * this.stride, 0);
		}
	}

	void save(DeltaRule rule, Floats state) {
		for (int key = 0; key < rule.keySize(); key++) {
			state.write(index(rule, key), this.matrix, key * this.stride, rule.valueSize());
		}
	}

	private long index(DeltaRule rule, int key) {
		return ((long) this.head * rule.keySize() + key) * rule.valueSize();
	}

	void step(DeltaRule rule, DeltaRule.Inputs inputs, int token, JvmTensor out) {
		double step = ownColumn(inputs.steps(), token) + rule.stepBias(this.head);
		double softplus = Math.max(step, 0) + Math.log1p(Math.exp(-Math.abs(step)));
		float decay = (float) Math.exp(-rule.rate(this.head) * softplus);
		float strength = (float) (1 / (1 + Math.exp(-ownColumn(inputs.strengths(), token))));
		JvmTensor keys = (JvmTensor) inputs.keys();
		int keyAt = keys.start(token) + this.head / rule.sharing() * rule.keySize();
		int valueAt = out.start(token) + this.head * rule.valueSize();
		System.arraycopy(((JvmTensor) inputs.values()).data(), valueAt, this.row, 0, rule.valueSize());
		for (int column = 0; column < this.stride; column += STRIP) {
			updateStrip(column, ((JvmTensor) inputs.queries()).data(), keys.data(), keyAt, rule.keySize(), decay,
					strength);
		}
		System.arraycopy(this.row, 0, out.data(), valueAt, rule.valueSize());
	}

	private float ownColumn(Tensor tensor, int token) {
		return ((JvmTensor) tensor).data()[((JvmTensor) tensor).start(token) + this.head];
	}

	private void updateStrip(int column, float[] queries, float[] keys, int keyAt, int keySize, float decay,
			float strength) {
		float[] matrix = this.matrix;
		int stride = this.stride;
		FloatVector low = FloatVector.zero(FLOATS);
		FloatVector high = low;
		for (int i = 0; i < keySize; i++) {
			FloatVector key = FloatVector.broadcast(FLOATS, keys[keyAt + i]);
			low = FloatVector.fromArray(FLOATS, matrix, i * stride + column).fma(key, low);
			high = FloatVector.fromArray(FLOATS, matrix, i * stride + column + LANES).fma(key, high);
		}
		FloatVector lowDelta = FloatVector.fromArray(FLOATS, this.row, column).sub(low.mul(decay)).mul(strength);
		FloatVector highDelta = FloatVector.fromArray(FLOATS, this.row, column + LANES)
			.sub(high.mul(decay))
			.mul(strength);
		FloatVector lowOut = FloatVector.zero(FLOATS);
		FloatVector highOut = lowOut;
		for (int i = 0; i < keySize; i++) {
			int at = i * stride + column;
			FloatVector key = FloatVector.broadcast(FLOATS, keys[keyAt + i]);
			FloatVector query = FloatVector.broadcast(FLOATS, queries[keyAt + i]);
			FloatVector lowState = lowDelta.fma(key, FloatVector.fromArray(FLOATS, matrix, at).mul(decay));
			FloatVector highState = highDelta.fma(key, FloatVector.fromArray(FLOATS, matrix, at + LANES).mul(decay));
			lowState.intoArray(matrix, at);
			highState.intoArray(matrix, at + LANES);
			lowOut = lowState.fma(query, lowOut);
			highOut = highState.fma(query, highOut);
		}
		lowOut.intoArray(this.row, column);
		highOut.intoArray(this.row, column + LANES);
	}

}
