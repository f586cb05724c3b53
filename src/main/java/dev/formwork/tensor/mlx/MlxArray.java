package dev.formwork.tensor.mlx;

/**
 * One reference to an array. MLX keeps the array for as long as a handle or a pending
 * operation needs it, and writes over it in place only once neither does.
 */
final class MlxArray {

	private final MlxLibrary library;

	private long handle;

	MlxArray(MlxLibrary library, long handle) {
		this.library = library;
		this.handle = handle;
	}

	/** Use after freeing is an exception here, where natively it would be a crash. */
	long handle() {
		if (this.handle == 0) {
			throw new IllegalStateException("The array has been freed");
		}
		return this.handle;
	}

	void free() {
		long freed = this.handle;
		this.handle = 0;
		if (freed != 0) {
			this.library.free(MlxFunction.ARRAY_FREE, freed);
		}
	}

}
