package dev.formwork.tensor.jvm;

import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

import com.sun.management.ThreadMXBean;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.jvm.Kernel.Operands;

/**
 * Runs the vector loops on small inputs until the JIT has compiled them. Before that they
 * are a hundred times slower, and the first request of each batch size would wait for
 * seconds. A loop counts as compiled once it stops allocating its vectors on the heap.
 */
final class JitWarmUp {

	private static final Duration TIMEOUT = Duration.ofSeconds(20);

	/** More than a compiled round allocates for its lists and lambdas. */
	private static final long BYTES_WHEN_COMPILED = 16 << 10;

	private static final int HEAD_SIZE = 64;

	private static final int COLUMNS = 128;

	/** Enough to be unpacked, and split into tiles of two sizes. */
	private static final int TOKENS = Kernels.UNPACKED_TOKENS + 1;

	private JitWarmUp() {
	}

	/** Returns whether everything was compiled in time. */
	static boolean run(Backend backend, Collection<Encoding> floatEncodings, Collection<Encoding> integerEncodings) {
		long deadline = System.nanoTime() + TIMEOUT.toNanos();
		float[] ones = new float[TOKENS * COLUMNS];
		Arrays.fill(ones, 1);
		boolean compiled = kernels(Kernels.of(Encoding.INT16), Encoding.INT16, deadline);
		for (Encoding encoding : floatEncodings) {
			compiled &= kernels(Kernels.of(encoding), encoding, deadline);
		}
		for (Encoding encoding : integerEncodings) {
			compiled &= integerKernels(encoding, ones, deadline);
		}
		Rope rope = new Rope(Arrays.copyOf(ones, HEAD_SIZE / 2));
		Tensor weight = backend.constant(Arrays.copyOf(ones, HEAD_SIZE));
		return compiled && repeat(deadline, BYTES_WHEN_COMPILED, () -> layer(backend, ones, rope, weight));
	}

	static boolean kernels(Kernels kernels, Encoding encoding, long deadline) {
		float[] x = new float[TOKENS * COLUMNS];
		float[] tile = Kernels.newTile();
		try (Arena arena = Arena.ofConfined()) {
			// One stream of zeros stands for every stream, and for the scales too.
			long zeros = arena.allocate((long) COLUMNS * encoding.columnBytes(), Simd.VECTOR_BYTES).address();
			Operands operands = new Operands(x, COLUMNS, new float[TOKENS * Simd.padded(1)], Simd.padded(1), 0, zeros,
					COLUMNS / 2, x);
			return repeat(deadline, 0, () -> {
				for (int tokens = 1; tokens <= Kernels.MAX_TOKENS; tokens++) {
					kernels.multiply(operands, zeros, 0, COLUMNS, tokens, 0, 0, tile);
				}
				if (encoding.isAffine()) {
					kernels.multiplyUnpacked(operands, zeros, 0, COLUMNS, TOKENS, 0, 0, tile, zeros);
				}
			});
		}
	}

	private static boolean integerKernels(Encoding encoding, float[] ones, long deadline) {
		try (Arena arena = Arena.ofConfined()) {
			long zeros = arena.allocate(IntegerKernels.SCRATCH_BYTES, Simd.VECTOR_BYTES).address();
			long scratch = arena.allocate(IntegerKernels.SCRATCH_BYTES, Simd.VECTOR_BYTES).address();
			IntegerKernels kernels = IntegerKernels.of(encoding);
			return repeat(deadline, 0, () -> {
				IntegerInput.roundBlock(ones, 0, COLUMNS / 2, 4, scratch);
				kernels.exercise(zeros, scratch);
			});
		}
	}

	private static boolean repeat(long deadline, long allowedBytes, Runnable round) {
		ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
		while (System.nanoTime() - deadline < 0) {
			long before = threads.getCurrentThreadAllocatedBytes();
			round.run();
			if (threads.getCurrentThreadAllocatedBytes() - before <= allowedBytes) {
				return true;
			}
		}
		return false;
	}

	private static void layer(Backend backend, float[] values, Rope rope, Tensor weight) {
		int tokens = 2;
		try (Scope scope = backend.openScope(); KvCache cache = backend.newCache(COLUMNS / HEAD_SIZE, HEAD_SIZE)) {
			List<Span> spans = List.of(new Span(0, tokens));
			Tensor x = scope.rmsNorm(scope.tensor(values, tokens, COLUMNS), HEAD_SIZE, weight, 1);
			x = scope.rope(x, rope, spans);
			scope.store(x, x, spans, List.of(cache));
			x = scope.attend(x, spans, List.of(cache), 1, Integer.MAX_VALUE);
			scope.add(x, scope.gate(Activation.SILU, x, x));
		}
	}

}
