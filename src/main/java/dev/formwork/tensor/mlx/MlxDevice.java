package dev.formwork.tensor.mlx;

import java.lang.foreign.Arena;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The GPU where MLX has one, and else the CPU. */
record MlxDevice(MlxLibrary library, boolean isGpu, long memoryLimit) {

	private static final Logger logger = LoggerFactory.getLogger(Mlx.class);

	/** {@code MLX_GPU} in {@code mlx_device_type}. */
	private static final int GPU = 1;

	/**
	 * The share of the memory that MLX may keep in freed buffers. Its default is all of
	 * it, which prompts of ever different lengths would slowly fill.
	 */
	private static final int BUFFER_CACHE_DIVISOR = 16;

	static MlxDevice prepare(MlxLibrary library) {
		boolean gpu = (int) library.query(MlxFunction.DEVICE_COUNT, GPU) > 0;
		long limit = library.query(MlxFunction.GET_MEMORY_LIMIT);
		if (gpu) {
			try {
				// Metal's limit is used, since MLX's is high enough to cause swapping.
				limit = workingSetSize(library);
				// Otherwise macOS pages a large model's weights out between steps.
				library.query(MlxFunction.SET_WIRED_LIMIT, limit);
			}
			catch (MlxException ex) {
				logger.info("MLX cannot pin memory for this GPU: {}", ex.getMessage());
			}
		}
		library.query(MlxFunction.SET_CACHE_LIMIT, limit / BUFFER_CACHE_DIVISOR);
		return new MlxDevice(library, gpu, limit);
	}

	private static long workingSetSize(MlxLibrary library) {
		long device = library.create(MlxFunction.DEVICE_NEW_TYPE, GPU, 0);
		try (Arena arena = Arena.ofConfined()) {
			long info = library.create(MlxFunction.DEVICE_INFO_GET, device);
			try {
				return library.query(MlxFunction.DEVICE_INFO_GET_SIZE, info,
						arena.allocateFrom("max_recommended_working_set_size"));
			}
			finally {
				library.free(MlxFunction.DEVICE_INFO_FREE, info);
			}
		}
		finally {
			library.free(MlxFunction.DEVICE_FREE, device);
		}
	}

	/**
	 * The calling thread's stream. A stream is bound to an OS thread, and a virtual
	 * thread moves between those.
	 */
	long openStream() {
		if (Thread.currentThread().isVirtual()) {
			throw new IllegalStateException("MLX needs a platform thread");
		}
		return this.library
			.create(this.isGpu ? MlxFunction.DEFAULT_GPU_STREAM_NEW : MlxFunction.DEFAULT_CPU_STREAM_NEW);
	}

	/** Waits for the stream's work, and gives freed memory back to the system. */
	void closeStream(long stream) {
		try {
			this.library.call(MlxFunction.SYNCHRONIZE, stream);
			this.library.call(MlxFunction.CLEAR_CACHE);
		}
		finally {
			this.library.free(MlxFunction.STREAM_FREE, stream);
		}
	}

}
