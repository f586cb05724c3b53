package dev.formwork.tensor.jvm;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Recycles the arrays behind tensors, in powers of two. The array that was freed last is
 * taken first, while it is still in the processor's cache.
 */
final class FloatPool {

	private final List<Deque<float[]>> bySizeClass = new ArrayList<>();

	FloatPool() {
		for (int i = 0; i < Integer.SIZE; i++) {
			this.bySizeClass.add(new ArrayDeque<>());
		}
	}

	/** An array of at least this length, with whatever it held before. */
	float[] take(int length) {
		int sizeClass = sizeClass(length);
		float[] array = this.bySizeClass.get(sizeClass).pollFirst();
		return (array != null) ? array : new float[1 << sizeClass];
	}

	void give(float[] array) {
		this.bySizeClass.get(sizeClass(array.length)).push(array);
	}

	private static int sizeClass(int length) {
		return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(length, 1) - 1);
	}

}
