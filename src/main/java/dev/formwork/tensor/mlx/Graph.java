package dev.formwork.tensor.mlx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

/**
 * MLX's operations, and the owner of the arrays that they make. Nothing is computed until
 * an array is evaluated.
 */
final class Graph implements AutoCloseable {

	/** An empty handle, and also an optional without a value. */
	private static final long ABSENT = 0;

	private static final MemorySegment AFFINE = Arena.global().allocateFrom("affine");

	private static final MemorySegment MXFP4 = Arena.global().allocateFrom("mxfp4");

	private static final MemorySegment CAUSAL = Arena.global().allocateFrom("causal");

	private static final MemorySegment NO_MODE = Arena.global().allocateFrom("");

	private final MlxLibrary library;

	private final long stream;

	private final Signatures signatures;

	private final List<MlxArray> owned = new ArrayList<>();

	Graph(MlxLibrary library, long stream, Signatures signatures) {
		this.library = library;
		this.stream = stream;
		this.signatures = signatures;
	}

	/** Another owner of arrays, on the same stream. */
	Graph sibling() {
		return new Graph(this.library, this.stream, this.signatures);
	}

	/** Copies native memory into a new array. */
	MlxArray array(MemorySegment data, ElementType type, int... shape) {
		long bytes = Arrays.stream(shape).asLongStream().reduce(type.bytes, Math::multiplyExact);
		try (Arena arena = Arena.ofConfined()) {
			return own(MlxFunction.ARRAY_SET_DATA, data.asSlice(0, bytes), arena.allocateFrom(JAVA_INT, shape),
					shape.length, type.code);
		}
	}

	MlxArray floats(float[] values, int... shape) {
		try (Arena arena = Arena.ofConfined()) {
			return array(arena.allocateFrom(JAVA_FLOAT, values), ElementType.FLOAT32, shape);
		}
	}

	MlxArray integers(int[] values) {
		try (Arena arena = Arena.ofConfined()) {
			return array(arena.allocateFrom(JAVA_INT, values), ElementType.INT32, values.length);
		}
	}

	MlxArray zeros(ElementType type, int... shape) {
		return apply(MlxFunction.ZEROS, shape, type.code);
	}

	MlxArray cast(MlxArray x, ElementType type) {
		return apply(MlxFunction.ASTYPE, x, type.code);
	}

	MlxArray contiguous(MlxArray x) {
		return apply(MlxFunction.CONTIGUOUS, x, false);
	}

	MlxArray reshape(MlxArray x, int... shape) {
		return apply(MlxFunction.RESHAPE, x, shape);
	}

	MlxArray transpose(MlxArray x, int... axes) {
		return apply(MlxFunction.TRANSPOSE_AXES, x, axes);
	}

	MlxArray slice(MlxArray x, int[] start, int[] stop) {
		return apply(MlxFunction.SLICE, x, start, stop, ones(start.length));
	}

	MlxArray updateSlice(MlxArray x, MlxArray update, int[] start, int[] stop) {
		return apply(MlxFunction.SLICE_UPDATE, x, update, start, stop, ones(start.length));
	}

	/**
	 * {@code x} with each update written where its indices say. A GPU does not check
	 * them.
	 * @param indices an array for each of the axes
	 */
	MlxArray scatter(MlxArray x, Collection<MlxArray> indices, MlxArray updates, int[] axes) {
		withVector(indices, (vector) -> apply(MlxFunction.SCATTER, x, vector, updates, axes));
		return this.owned.getLast();
	}

	/** Some rows of a tensor. Nothing is copied. */
	MlxArray rows(Tensor x, int first, int count) {
		MlxArray all = MlxTensor.arrayOf(x);
		return (count == x.rows()) ? all : slice(all, new int[] { first, 0 }, new int[] { first + count, x.columns() });
	}

	MlxArray joinRows(List<MlxArray> parts) {
		return (parts.size() == 1) ? parts.getFirst() : concatenate(parts, 0);
	}

	/**
	 * For the query at each position, which of the keys from {@code from} up to
	 * {@code to} it sees.
	 */
	MlxArray windowMask(int[] positions, int from, int to, int window, int... shape) {
		try (Arena arena = Arena.ofConfined()) {
			MemorySegment visible = arena.allocate((long) positions.length * (to - from));
			for (int query = 0; query < positions.length; query++) {
				int start = Math.max(from, positions[query] - window + 1);
				visible.asSlice((long) query * (to - from) + start - from, positions[query] + 1L - start)
					.fill((byte) 1);
			}
			return array(visible, ElementType.BOOL, shape);
		}
	}

	MlxArray concatenate(List<MlxArray> parts, int axis) {
		withVector(parts, (vector) -> apply(MlxFunction.CONCATENATE_AXIS, vector, axis));
		return this.owned.getLast();
	}

	/** A GPU does not check the indices. */
	MlxArray takeRows(MlxArray x, MlxArray indices) {
		return apply(MlxFunction.TAKE_AXIS, x, indices, 0);
	}

	/** A GPU does not check the indices. */
	MlxArray takeAlongLastAxis(MlxArray x, MlxArray indices) {
		return apply(MlxFunction.TAKE_ALONG_AXIS, x, indices, -1);
	}

	/** The indices that put the last axis in ascending order. */
	MlxArray argsort(MlxArray x) {
		return apply(MlxFunction.ARGSORT_AXIS, x, -1);
	}

	/** Over the last axis, with its sums in 32 bits. */
	MlxArray softmax(MlxArray x) {
		return apply(MlxFunction.SOFTMAX_AXIS, x, -1, true);
	}

	MlxArray add(MlxArray x, MlxArray y) {
		return apply(MlxFunction.ADD, x, y);
	}

	MlxArray subtract(MlxArray x, MlxArray y) {
		return apply(MlxFunction.SUBTRACT, x, y);
	}

	MlxArray multiply(MlxArray x, MlxArray y) {
		return apply(MlxFunction.MULTIPLY, x, y);
	}

	MlxArray sigmoid(MlxArray x) {
		return apply(MlxFunction.SIGMOID, x);
	}

	MlxArray exp(MlxArray x) {
		return apply(MlxFunction.EXP, x);
	}

	/** {@code log(exp(x) + exp(y))}, without overflow. */
	MlxArray logAddExp(MlxArray x, MlxArray y) {
		return apply(MlxFunction.LOGADDEXP, x, y);
	}

	MlxArray clip(MlxArray x, @Nullable MlxArray least, MlxArray most) {
		return apply(MlxFunction.CLIP, x, handleOf(least), most);
	}

	/**
	 * Convolves each column of {@code [1, rows, columns]} by itself, without padding.
	 * @param weights {@code [columns, taps, 1]}
	 */
	MlxArray depthwiseConvolution(MlxArray x, MlxArray weights, int columns) {
		return apply(MlxFunction.CONV1D, x, weights, 1, 0, 1, columns);
	}

	MlxArray matmul(MlxArray x, MlxArray y) {
		return apply(MlxFunction.MATMUL, x, y);
	}

	/** {@code x} times the transpose of the weights. */
	MlxArray quantizedMatmul(MlxArray x, Quantized weights) {
		return apply(MlxFunction.QUANTIZED_MATMUL, x, weights.codes(), weights.scales(), handleOf(weights.biases()),
				true, present(weights.groupSize()), present(weights.bits()), weights.mode());
	}

	/** Each matrix of {@code x} times the one of the stack that its index names. */
	MlxArray gatherMatmul(MlxArray x, MlxArray stack, MlxArray indices, boolean sorted) {
		return apply(MlxFunction.GATHER_MM, x, stack, ABSENT, indices, sorted);
	}

	/** The same with the transposes of a stack of quantized matrices. */
	MlxArray gatherQuantizedMatmul(MlxArray x, Quantized stack, MlxArray indices, boolean sorted) {
		long[] words = this.signatures.gather().words(sorted, this.stream);
		return own(MlxFunction.GATHER_QMM, x.handle(), stack.codes().handle(), stack.scales().handle(),
				handleOf(stack.biases()), ABSENT, indices.handle(), true, present(stack.groupSize()),
				present(stack.bits()), stack.mode(), words[0], words[1], words[2]);
	}

	MlxArray dequantize(Quantized weights) {
		return apply(MlxFunction.DEQUANTIZE, weights.codes(), weights.scales(), handleOf(weights.biases()),
				present(weights.groupSize()), present(weights.bits()), weights.mode(), ABSENT, ABSENT);
	}

	MlxArray rmsNorm(MlxArray x, @Nullable MlxArray weight, float epsilon) {
		return apply(MlxFunction.FAST_RMS_NORM, x, handleOf(weight), epsilon);
	}

	/**
	 * Rotary embedding of {@code [batch, heads, length, headSize]}.
	 * @param turning how many of each head's first columns turn
	 * @param positions where each member of the batch starts
	 * @param periods for each pair of columns, the positions that turn it by one radian
	 */
	MlxArray rope(MlxArray x, int turning, MlxArray positions, MlxArray periods) {
		return apply(MlxFunction.FAST_ROPE_DYNAMIC, x, turning, false, ABSENT, 1f, positions, periods);
	}

	/** The last query sees every key, and each one before it one key fewer. */
	MlxArray causalAttention(MlxArray queries, MlxArray keys, MlxArray values, float scale, @Nullable MlxArray sinks) {
		return attention(queries, keys, values, scale,
				this.signatures.attention().words(CAUSAL.address(), ABSENT, handleOf(sinks), this.stream));
	}

	/** Each query sees the keys that the mask marks, or without one every key. */
	MlxArray maskedAttention(MlxArray queries, MlxArray keys, MlxArray values, float scale, @Nullable MlxArray mask,
			@Nullable MlxArray sinks) {
		return attention(queries, keys, values, scale,
				this.signatures.attention().words(NO_MODE.address(), handleOf(mask), handleOf(sinks), this.stream));
	}

	MlxArray attention(MlxArray queries, MlxArray keys, MlxArray values, float scale, long[] words) {
		return own(MlxFunction.FAST_SCALED_DOT_PRODUCT_ATTENTION, queries.handle(), keys.handle(), values.handle(),
				scale, words[0], words[1], words[2], words[3], words[4], words[5]);
	}

	void evaluate(Collection<MlxArray> arrays) {
		withVector(arrays, this.library::evaluate);
	}

	void startEvaluating(Collection<MlxArray> arrays) {
		withVector(arrays, (vector) -> this.library.call(MlxFunction.ASYNC_EVAL, vector));
	}

	/** The array in the form that {@link #await} reads. */
	MlxArray readable(MlxArray x) {
		return contiguous(cast(x, ElementType.FLOAT32));
	}

	/** Waits for a {@link #readable} array, whose memory is valid until it is freed. */
	MemorySegment await(MlxArray readable, long count) {
		evaluate(List.of(readable));
		return this.library.floats(readable.handle(), count);
	}

	float[] read(MlxArray x, int count) {
		return await(readable(x), count).toArray(JAVA_FLOAT);
	}

	/** Hands an array over to the caller, who must free it. */
	MlxArray release(MlxArray array) {
		this.owned.remove(this.owned.lastIndexOf(array));
		return array;
	}

	void keepOnly(Collection<MlxArray> kept) {
		for (MlxArray array : this.owned) {
			if (!kept.contains(array)) {
				array.free();
			}
		}
		this.owned.retainAll(kept);
	}

	@Override
	public void close() {
		keepOnly(List.of());
	}

	/** Passes an int[] as a pointer and a count, and the stream last. */
	private MlxArray apply(MlxFunction function, Object... operands) {
		try (Arena arena = Arena.ofConfined()) {
			List<Object> arguments = new ArrayList<>();
			for (Object operand : operands) {
				if (operand instanceof int[] list) {
					arguments.add(arena.allocateFrom(JAVA_INT, list));
					arguments.add((long) list.length);
				}
				else {
					arguments.add((operand instanceof MlxArray array) ? (Object) array.handle() : operand);
				}
			}
			arguments.add(this.stream);
			return own(function, arguments.toArray());
		}
	}

	private MlxArray own(MlxFunction function, Object... arguments) {
		MlxArray array = new MlxArray(this.library, this.library.create(function, arguments));
		this.owned.add(array);
		return array;
	}

	private void withVector(Collection<MlxArray> arrays, LongConsumer use) {
		try (Arena arena = Arena.ofConfined()) {
			long[] handles = arrays.stream().mapToLong(MlxArray::handle).toArray();
			long vector = this.library.create(MlxFunction.VECTOR_ARRAY_NEW_DATA, arena.allocateFrom(JAVA_LONG, handles),
					(long) handles.length);
			try {
				use.accept(vector);
			}
			finally {
				this.library.free(MlxFunction.VECTOR_ARRAY_FREE, vector);
			}
		}
	}

	private static long handleOf(@Nullable MlxArray array) {
		return (array != null) ? array.handle() : ABSENT;
	}

	/** An {@code mlx_optional_int}: the value, then a flag that it is there. */
	private static long present(int value) {
		return 1L << Integer.SIZE | value;
	}

	private static int[] ones(int count) {
		int[] ones = new int[count];
		Arrays.fill(ones, 1);
		return ones;
	}

	/**
	 * A quantized matrix, or a stack of them.
	 *
	 * @param biases those of the affine mode; null for MXFP4
	 */
	record Quantized(MlxArray codes, MlxArray scales, @Nullable MlxArray biases, int groupSize, int bits) {

		List<MlxArray> arrays() {
			return Stream.of(this.codes, this.scales, this.biases).filter(Objects::nonNull).toList();
		}

		/** The same quantization, with a change to each array. */
		Quantized map(UnaryOperator<MlxArray> change) {
			return withArrays(arrays().stream().map(change).toList());
		}

		/** The same quantization, with other {@link #arrays()}. */
		Quantized withArrays(List<MlxArray> arrays) {
			return new Quantized(arrays.get(0), arrays.get(1), (this.biases != null) ? arrays.get(2) : null,
					this.groupSize, this.bits);
		}

		private MemorySegment mode() {
			return (this.biases != null) ? AFFINE : MXFP4;
		}

	}

}
