package dev.formwork.model.checkpoint;

import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import dev.formwork.model.ModelException;
import dev.formwork.support.Internal;
import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.Weights;

/**
 * The weights of the text model in a folder.
 * <p>
 * Publishers nest the text model under different prefixes, and may add vision or audio
 * weights. This class strips the prefixes and drops those weights. For example, {@code
 * language_model.model.layers.0.mlp.up_proj.weight} is asked for as {@code
 * layers.0.mlp.up_proj.weight}. It also notes which tensors were read, so that the loader
 * can report those that the architecture left unused.
 */
@Internal
public final class Checkpoint implements AutoCloseable {

	/** The prefixes under which transformers and MLX checkpoints store the text model. */
	private static final Pattern PREFIX = Pattern.compile("^(?:model\\.|language_model\\.)*+");

	/** The weights for images and audio, and for predicting several tokens at once. */
	private static final Pattern NOT_TEXT_MODEL = Pattern
		.compile("(vision_|visual\\.|audio_|embed_vision|embed_audio|multi_modal_projector|mtp\\.).*");

	private static final Set<Integer> AFFINE_BITS = Set.of(2, 3, 4, 5, 6, 8);

	private static final Set<Integer> GROUP_SIZES = Set.of(32, 64, 128);

	private final ModelConfig config;

	private final Arena arena = Arena.ofShared();

	private final Map<String, StoredTensor> tensors = new LinkedHashMap<>();

	private final Set<String> used = new HashSet<>();

	public Checkpoint(Path folder, ModelConfig config) {
		this.config = config;
		try {
			Safetensors.map(folder, this.arena).forEach((stored, tensor) -> {
				String name = PREFIX.matcher(stored).replaceFirst("");
				if (!NOT_TEXT_MODEL.matcher(name).matches()) {
					this.tensors.put(name, tensor);
				}
			});
		}
		catch (RuntimeException ex) {
			this.arena.close();
			throw ex;
		}
	}

	public ModelConfig config() {
		return this.config;
	}

	/** The type that the model computes in. */
	public FloatType floatType() {
		StoredTensor reals = get(has("embed_tokens.scales") ? "embed_tokens.scales" : "embed_tokens.weight");
		return reals.holdsBytes() ? FloatType.BF16 : reals.floatType();
	}

	/**
	 * About how much memory the weights will take.
	 * @param quantizeBits what plain matrices are quantized to, or 0
	 */
	public long bytes(int quantizeBits) {
		long bytes = 0;
		for (Map.Entry<String, StoredTensor> entry : this.tensors.entrySet()) {
			StoredTensor tensor = entry.getValue();
			long size = tensor.data().byteSize();
			// transformers stores some stacks of experts as bare parameters.
			boolean isMatrix = entry.getKey().endsWith(".weight") || entry.getKey().endsWith("_proj");
			if (quantizeBits > 0 && isMatrix && !tensor.dtype().equals("U32")) {
				int bits = MixedPrecision.bitsFor(entry.getKey().replaceFirst("\\.weight$", ""), quantizeBits);
				// The JVM backend gives a code of 6 bits a byte.
				size = size / tensor.floatType().bytes() * ((bits > 4) ? Byte.SIZE : bits) / Byte.SIZE
						+ 2 * size / AffineQuantizer.GROUP_SIZE;
			}
			bytes += size;
		}
		return bytes;
	}

	public boolean has(String name) {
		return this.tensors.containsKey(name);
	}

	StoredTensor get(String name) {
		StoredTensor tensor = this.tensors.get(name);
		if (tensor == null) {
			throw new ModelException("The weights lack " + name + ", which config.json implies");
		}
		this.used.add(name);
		return tensor;
	}

	public float[] vector(String name, int length) {
		return numbers(name, length);
	}

	/** All the numbers of a small tensor, in the order in which they are stored. */
	public float[] numbers(String name, Integer... shape) {
		StoredTensor tensor = get(name).requireShape(shape);
		FloatType type = tensor.floatType();
		float[] values = new float[Math.toIntExact(tensor.data().byteSize() / type.bytes())];
		for (int i = 0; i < values.length; i++) {
			values[i] = type.get(tensor.data(), i);
		}
		return values;
	}

	/**
	 * A depthwise convolution. Its two layouts have the same numbers in the same order.
	 */
	public Convolution convolution(String module, int columns, int taps) {
		return new Convolution(isMlxConvolution(module) ? numbers(module + ".weight", columns, taps, 1)
				: numbers(module + ".weight", columns, 1, taps), taps);
	}

	/** Whether a convolution's taps are its second dimension, and not its third. */
	public boolean isMlxConvolution(String module) {
		return get(module + ".weight").size(2, 3) == 1;
	}

	public int rows(String module) {
		return get(module + ".weight").size(0, 2);
	}

	/** The length of a tensor that has one dimension. */
	public int vectorLength(String name) {
		return get(name).size(0, 1);
	}

	/**
	 * A module's matrix. The bits and the group size are derived from the tensors'
	 * shapes, so per-layer quantization settings in the config need not be read.
	 */
	public Weights matrix(String module, int rows, int columns) {
		return matrix(module, rows, columns, this::get);
	}

	/** The matrices of a module whose tensors have a first dimension for the experts. */
	public List<Weights> stackedMatrices(String module, int count, int rows, int columns) {
		// transformers stores some stacks as bare parameters, with no ".weight".
		Weights all = matrix(module, Math.multiplyExact(count, rows), columns,
				(name) -> get(has(module) ? module : name).unstacked(count, rows));
		return split(all, count);
	}

	/** The same for MXFP4 as OpenAI stores it, in blocks of 16 bytes. */
	public List<Weights> stackedBlocks(String module, int count, int rows, int columns) {
		int groups = Math.ceilDiv(columns, Weights.Mxfp4.GROUP_SIZE);
		StoredTensor blocks = get(module + "_blocks").requireShape(count, rows, groups, Weights.Mxfp4.GROUP_SIZE / 2);
		return split(mxfp4(Math.multiplyExact(count, rows), columns, blocks,
				get(module + "_scales").requireShape(count, rows, groups)), count);
	}

	private static List<Weights> split(Weights all, int count) {
		int rows = all.rows() / count;
		return IntStream.range(0, count).mapToObj((index) -> all.slice(index * rows, rows)).toList();
	}

	private static Weights mxfp4(int rows, int columns, StoredTensor codes, StoredTensor exponents) {
		long count = (long) rows * columns;
		if (!exponents.holdsBytes() || columns % Weights.Mxfp4.GROUP_SIZE != 0 || codes.data().byteSize() != count / 2
				|| exponents.data().byteSize() != count / Weights.Mxfp4.GROUP_SIZE) {
			throw new ModelException(
					codes.name() + " is not MXFP4 of " + columns + " columns, with a byte for the scale of each 32");
		}
		return new Weights.Mxfp4(rows, columns, codes.data(), exponents.data());
	}

	private Weights matrix(String module, int rows, int columns, Function<String, StoredTensor> tensors) {
		StoredTensor weight = tensors.apply(module + ".weight");
		if (!has(module + ".scales")) {
			return new Weights.Dense(rows, columns, weight.floatType(), weight.requireShape(rows, columns).data());
		}
		StoredTensor scales = tensors.apply(module + ".scales");
		if (scales.holdsBytes()) {
			return mxfp4(rows, columns, weight, scales);
		}
		int bits = (int) ((long) weight.size(1, 2) * Integer.SIZE / columns);
		int groupSize = columns / scales.size(1, 2);
		if (!weight.dtype().equals("U32") || !has(module + ".biases") || !AFFINE_BITS.contains(bits)
				|| !GROUP_SIZES.contains(groupSize) || columns % groupSize != 0) {
			throw new ModelException(weight.name() + " is quantized to " + bits + " bits in groups of " + groupSize
					+ (has(module + ".biases") ? "" : " with no biases") + ", which is not supported:"
					+ " use MLX's affine quantization in groups of 32, 64 or 128");
		}
		StoredTensor biases = tensors.apply(module + ".biases").requireShape(rows, columns / groupSize);
		if (biases.floatType() != scales.floatType()) {
			throw new ModelException(biases.name() + " and " + scales.name() + " are of different types");
		}
		return new Weights.Affine(rows, columns, bits, groupSize,
				weight.requireShape(rows, columns / Integer.SIZE * bits).data(), scales.floatType(),
				scales.requireShape(rows, columns / groupSize).data(), biases.data());
	}

	/** Declares that the model has no use for the tensors whose names start so. */
	public void ignore(String prefix) {
		this.tensors.keySet().stream().filter((name) -> name.startsWith(prefix)).forEach(this.used::add);
	}

	/** The text model's tensors that were neither read nor ignored. */
	public List<String> unused() {
		return this.tensors.keySet()
			.stream()
			.filter((name) -> !this.used.contains(name) && !name.endsWith("rotary_emb.inv_freq"))
			.toList();
	}

	@Override
	public void close() {
		this.arena.close();
	}

}
