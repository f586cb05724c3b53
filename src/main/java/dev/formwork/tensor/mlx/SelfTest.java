package dev.formwork.tensor.mlx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;

/**
 * Checks each bound operation against known values. Nothing else would notice a library
 * whose signatures or kernels differ from those that the bindings were written for.
 */
final class SelfTest {

	/** Wide enough for bfloat16, and far narrower than any mistaken argument's effect. */
	private static final float TOLERANCE = 0.03f;

	/** A size for which Metal has fused attention kernels. */
	private static final int HEAD_SIZE = 64;

	private final Graph graph;

	private final ElementType type;

	private SelfTest(Graph graph, ElementType type) {
		this.graph = graph;
		this.type = type;
	}

	/** Throws an {@link MlxException} that names the first function that fails. */
	static void run(Graph graph) {
		for (ElementType type : List.of(ElementType.FLOAT32, ElementType.BFLOAT16, ElementType.FLOAT16)) {
			SelfTest test = new SelfTest(graph, type);
			test.layout();
			test.arithmetic();
			test.quantization();
			test.experts();
			test.attention();
		}
	}

	private void layout() {
		MlxArray x = this.graph.floats(new float[] { 1, 2, 3, 4, 5, 6 }, 2, 3);
		expect("array_set_data, mlx_astype or mlx_contiguous", this.graph.cast(x, this.type), 1, 2, 3, 4, 5, 6);
		x = this.graph.cast(x, this.type);
		expect("zeros", this.graph.zeros(this.type, 2), 0, 0);
		expect("transpose_axes", this.graph.transpose(x, 1, 0), 1, 4, 2, 5, 3, 6);
		expect("reshape", this.graph.transpose(this.graph.reshape(x, 3, -1), 1, 0), 1, 3, 5, 2, 4, 6);
		expect("slice", this.graph.slice(x, new int[] { 0, 1 }, new int[] { 2, 3 }), 2, 3, 5, 6);
		expect("slice_update", this.graph.updateSlice(x, matrix(2, 8, 9), new int[] { 0, 1 }, new int[] { 2, 2 }), 1, 8,
				3, 4, 9, 6);
		List<MlxArray> places = List.of(this.graph.integers(new int[] { 1, 0 }),
				this.graph.integers(new int[] { 0, 2 }));
		expect("scatter",
				this.graph.scatter(x, places, this.graph.reshape(matrix(2, 8, 9), 2, 1, 1), new int[] { 0, 1 }), 1, 2,
				9, 8, 5, 6);
		expect("concatenate_axis", this.graph.concatenate(List.of(x, matrix(2, 8, 9)), 1), 1, 2, 3, 8, 4, 5, 6, 9);
		expect("take_axis", this.graph.takeRows(x, this.graph.integers(new int[] { 1, 0 })), 4, 5, 6, 1, 2, 3);
	}

	private void arithmetic() {
		MlxArray x = matrix(2, 1, 2, 3, 4);
		expect("add", this.graph.add(x, matrix(1, 5, 7)), 6, 9, 8, 11);
		expect("subtract", this.graph.subtract(x, matrix(1, 5, 7)), -4, -5, -2, -3);
		expect("multiply", this.graph.multiply(x, matrix(1, 5, 7)), 5, 14, 15, 28);
		expect("sigmoid", this.graph.sigmoid(matrix(1, 0, 2)), 0.5f, 0.881f);
		expect("exp", this.graph.exp(matrix(1, 0, 2)), 1, 7.389f);
		expect("logaddexp", this.graph.logAddExp(matrix(1, 0, 100), matrix(1, 0)), 0.693f, 100);
		expect("clip", this.graph.clip(x, matrix(1, 2), matrix(1, 3)), 2, 2, 3, 3);
		expect("clip", this.graph.clip(x, null, matrix(1, 3)), 1, 2, 3, 3);
		expect("conv1d", this.graph.depthwiseConvolution(this.graph.reshape(matrix(3, 1, 2, 3, 4, 5, 6), 1, 3, 2),
				this.graph.reshape(matrix(2, 1, 2, 3, -1), 2, 2, 1), 2), 7, 2, 13, 6);
		expect("matmul", this.graph.matmul(x, matrix(2, 5, 7)), 19, 43);
		expect("fast_rms_norm", this.graph.rmsNorm(matrix(1, 1, 7), this.graph.reshape(matrix(1, 6, 12), 2), 11), 1,
				14);
		expect("fast_rms_norm", this.graph.rmsNorm(matrix(1, 1, 7), null, 0), 0.2f, 1.4f);
		// The first pair of columns turns a quarter circle with each position.
		MlxArray periods = this.graph.floats(new float[] { (float) (2 / Math.PI), Float.POSITIVE_INFINITY }, 2);
		expect("fast_rope_dynamic", this.graph.rope(this.graph.reshape(matrix(2, 1, 2, 3, 4, 1, 2, 3, 4), 2, 1, 1, 4),
				4, this.graph.integers(new int[] { 1, 2 }), periods), -3, 2, 1, 4, -1, 2, -3, 4);
	}

	/** One row of the 4-bit codes 0 to 7 over and over, in two groups of 32. */
	private void quantization() {
		try (Arena arena = Arena.ofConfined()) {
			int[] words = new int[8];
			Arrays.fill(words, 0x76543210);
			Graph.Quantized weights = new Graph.Quantized(
					this.graph.array(arena.allocateFrom(ValueLayout.JAVA_INT, words), ElementType.UINT32, 1, 8),
					matrix(1, 1, 2), matrix(1, 3, -5), 32, 4);
			float[] values = new float[64];
			for (int i = 0; i < values.length; i++) {
				values[i] = (i < 32) ? i % 8 + 3 : 2 * (i % 8) - 5;
			}
			expect("dequantize", this.graph.dequantize(weights), values);
			float[] x = new float[64];
			x[1] = 1;
			x[39] = 2;
			expect("quantized_matmul", this.graph.quantizedMatmul(matrix(1, x), weights), 4 + 2 * 9);
			// As MXFP4 the codes are 0, 0.5, 1, 1.5, 2, 3, 4 and 6, here times 4 and 1/2.
			Graph.Quantized mxfp4 = new Graph.Quantized(weights.codes(), this.graph
				.array(arena.allocateFrom(ValueLayout.JAVA_BYTE, (byte) 129, (byte) 126), ElementType.UINT8, 1, 2),
					null, 32, 4);
			expect("quantized_matmul", this.graph.quantizedMatmul(matrix(1, x), mxfp4), 2 + 2 * 3);
		}
	}

	private void experts() {
		MlxArray x = matrix(2, 5, 3, 4, 0, 2, 1);
		expect("argsort_axis", this.graph.argsort(x), 1, 2, 0, 0, 2, 1);
		MlxArray indices = this.graph.integers(new int[] { 1, 0 });
		expect("take_along_axis", this.graph.takeAlongLastAxis(x, this.graph.reshape(indices, 2, 1)), 3, 0);
		expect("softmax_axis", this.graph.softmax(matrix(1, 0, (float) Math.log(3))), 0.25f, 0.75f);
		// In float32, the one type that MLX gathers on a CPU.
		expect("gather_mm", this.graph.gatherMatmul(this.graph.floats(new float[] { 5, 3, 4, 0, 2, 1 }, 2, 1, 3),
				this.graph.floats(new float[] { 1, 2, 3, 0, 0, 2 }, 2, 3, 1), indices, false), 8, 7);
		try (Arena arena = Arena.ofConfined()) {
			// Two experts of one row, whose first weights are 1 * 1 + 3 and 2 * 4 - 5.
			MemorySegment codes = arena.allocateFrom(ValueLayout.JAVA_INT, 1, 0, 0, 0, 4, 0, 0, 0);
			Graph.Quantized stack = new Graph.Quantized(this.graph.array(codes, ElementType.UINT32, 2, 1, 4),
					this.graph.reshape(matrix(2, 1, 2), 2, 1, 1), this.graph.reshape(matrix(2, 3, -5), 2, 1, 1), 32, 4);
			float[] rows = new float[64];
			rows[0] = 1;
			rows[32] = 2;
			MlxArray routed = this.graph.reshape(matrix(2, rows), 2, 1, 32);
			expect("gather_qmm", this.graph.gatherQuantizedMatmul(routed, stack, indices, false), 3, 8);
			expect("gather_qmm",
					this.graph.gatherQuantizedMatmul(routed, stack, this.graph.integers(new int[] { 0, 1 }), true), 4,
					6);
		}
	}

	/** The keys' weights are as 1 : 3 : 4, and their values 8, 16 and 2. */
	private void attention() {
		MlxArray queries = heads(1, 1);
		MlxArray keys = heads(0, (float) Math.log(3), (float) Math.log(4));
		MlxArray values = heads(8, 16, 2);
		float scale = 1f / HEAD_SIZE;
		String name = "fast_scaled_dot_product_attention";
		expect(name, this.graph.maskedAttention(queries, keys, values, scale, null, null), repeated(8, 8));
		expect(name, this.graph.causalAttention(queries, keys, values, scale, null), repeated(14, 8));
		// A sink with the weight 4.
		MlxArray sinks = this.graph.reshape(matrix(1, (float) Math.log(4)), 1);
		expect(name, this.graph.causalAttention(queries, keys, values, scale, sinks), repeated(7, 64f / 12));
		try (Arena arena = Arena.ofConfined()) {
			MemorySegment visible = arena.allocateFrom(ValueLayout.JAVA_BYTE, new byte[] { 1, 0, 1, 0, 1, 0 });
			expect(name, this.graph.maskedAttention(queries, keys, values, scale,
					this.graph.array(visible, ElementType.BOOL, 2, 3), null), repeated(3.2f, 16));
		}
	}

	private MlxArray matrix(int rows, float... values) {
		return this.graph.cast(this.graph.floats(values, rows, values.length / rows), this.type);
	}

	/** One head, each of whose rows is filled with one number. */
	private MlxArray heads(float... rows) {
		return this.graph.reshape(matrix(rows.length, repeated(rows)), 1, 1, rows.length, HEAD_SIZE);
	}

	private static float[] repeated(float... rows) {
		float[] values = new float[rows.length * HEAD_SIZE];
		for (int row = 0; row < rows.length; row++) {
			Arrays.fill(values, row * HEAD_SIZE, (row + 1) * HEAD_SIZE, rows[row]);
		}
		return values;
	}

	private void expect(String function, MlxArray result, float... expected) {
		// Reshaping fails on a result of another size, which reading would overrun.
		MlxArray readable = this.graph.readable(result);
		this.graph.reshape(readable, expected.length);
		this.graph.startEvaluating(List.of(readable));
		float[] actual = this.graph.await(readable, expected.length).toArray(ValueLayout.JAVA_FLOAT);
		for (int i = 0; i < expected.length; i++) {
			if (Float.isNaN(actual[i])
					|| Math.abs(actual[i] - expected[i]) > TOLERANCE * Math.max(1, Math.abs(expected[i]))) {
				throw new MlxException("mlx_%s gave %s where %s is right".formatted(function, actual[i], expected[i]));
			}
		}
	}

}
