package dev.formwork.tensor.jvm;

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
 * Runs the vector loops on small inputs until they are compiled. Before that they are a
 * hundred times slower, and the first request of each batch size would wait for seconds.
 * An uncompiled loop gives itself away by allocating its vectors.
 */
final class WarmUp {

	private static final Duration PATIENCE = Duration.ofSeconds(20);

	/** More than a compiled round allocates for its lists and lambdas. */
	private static final long BYTES_WHEN_COMPILED = 16 << 10;

	private static final int HEAD_SIZE = 64;

	private static final int COLUMNS = 128;

	private WarmUp() {
	}

	/** Returns whether everything was compiled in time. */
	static boolean run(Backend backend, Collection<PanelMatrix> matrices) {
		long deadline = System.nanoTime() + PATIENCE.toNanos();
		float[] ones = new float[Kernels.MAX_TOKENS * COLUMNS];
		Arrays.fill(ones, 1);
		float[] out = new float[Kernels.MAX_TOKENS * Simd.padded(1)];
		float[] tile = Kernels.newTile();
		Rope rope = new Rope(Arrays.copyOf(ones, HEAD_SIZE / 2));
		Tensor weight = backend.constant(Arrays.copyOf(ones, HEAD_SIZE));
		boolean compiled = true;
		for (int count = 1; count <= Kernels.MAX_TOKENS; count++) {
			int tokens = count;
			for (PanelMatrix matrix : matrices) {
				Operands operands = new Operands(ones, COLUMNS, out, Simd.padded(1), matrix.streamBytes(),
						matrix.scales(), matrix.groupSize(), ones);
				compiled &= repeat(deadline, 0, () -> matrix.kernels()
					.multiply(operands, matrix.address(), 0, Math.min(COLUMNS, matrix.columns()), tokens, 0, 0, tile));
			}
			compiled &= repeat(deadline, BYTES_WHEN_COMPILED, () -> layer(backend, ones, tokens, rope, weight));
		}
		return compiled;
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

	private static void layer(Backend backend, float[] values, int tokens, Rope rope, Tensor weight) {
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
