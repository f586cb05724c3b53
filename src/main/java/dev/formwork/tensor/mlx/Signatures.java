package dev.formwork.tensor.mlx;

/** What one library's functions take, where releases of mlx-c differ. */
record Signatures(AttentionShape attention, GatherShape gather) {

	static Signatures probe(MlxLibrary library, long stream) {
		return new Signatures(AttentionShape.probe(library, stream), GatherShape.probe(library, stream));
	}

}
