package dev.formwork.model.checkpoint;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;

import dev.formwork.support.Internal;
import dev.formwork.tensor.Weights;

/** Moves a checkpoint's matrices to a backend. */
@Internal
public final class WeightTransfer {

	private WeightTransfer() {
	}

	/**
	 * Copies mapped matrices, and then gives their pages back, so that they are resident
	 * once.
	 * @param quantizeBits what plain matrices are quantized to on the way, or 0
	 */
	public static <T> T copy(List<Weights> matrices, Rearrangement rearrangement, int quantizeBits,
			Function<List<Weights>, T> backend) {
		try (Arena arena = Arena.ofShared()) {
			return backend.apply(matrices.stream()
				.map((weights) -> rearrangement.apply(weights, arena))
				.map((weights) -> (quantizeBits > 0 && weights instanceof Weights.Dense dense)
						? AffineQuantizer.quantize(dense, quantizeBits, arena) : weights)
				.toList());
		}
		finally {
			matrices.forEach(WeightTransfer::release);
		}
	}

	private static void release(Weights weights) {
		List<MemorySegment> segments = switch (weights) {
			case Weights.Dense dense -> List.of(dense.data());
			case Weights.Affine affine -> List.of(affine.codes(), affine.scales(), affine.biases());
			case Weights.Mxfp4 mxfp4 -> List.of(mxfp4.codes(), mxfp4.exponents());
		};
		segments.forEach(MemorySegment::unload);
	}

}
