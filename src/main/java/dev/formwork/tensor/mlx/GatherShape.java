package dev.formwork.tensor.mlx;

/**
 * The parameters that {@code mlx_gather_qmm} has after its mode. They differ between
 * releases, as those of {@link AttentionShape attention} do, and are found in the same
 * way.
 */
enum GatherShape {

	/** {@code sorted_indices, stream}: mlx-c 0.6.0. */
	PLAIN,

	/** {@code global_scale, sorted_indices, stream}: as in MLX 0.32.5. */
	GLOBAL_SCALE;

	long[] words(boolean sorted, long stream) {
		long flag = sorted ? 1 : 0;
		return (this == PLAIN) ? new long[] { flag, stream, 0 } : new long[] { 0, flag, stream };
	}

	/**
	 * Tries the longer shape, in which the shorter function finds a zero for its stream.
	 */
	static GatherShape probe(MlxLibrary library, long stream) {
		try (Graph graph = new Graph(library, stream, new Signatures(AttentionShape.PLAIN, GLOBAL_SCALE))) {
			MlxArray scale = graph.zeros(ElementType.FLOAT32, 1, 1, 1);
			graph.gatherQuantizedMatmul(graph.zeros(ElementType.FLOAT32, 1, 1, 32),
					new Graph.Quantized(graph.zeros(ElementType.UINT32, 1, 1, 4), scale, scale, 32, 4),
					graph.integers(new int[1]), false);
			return GLOBAL_SCALE;
		}
		catch (MlxException ex) {
			if (!String.valueOf(ex.getMessage()).contains("mlx_stream")) {
				throw ex;
			}
			return PLAIN;
		}
	}

}
