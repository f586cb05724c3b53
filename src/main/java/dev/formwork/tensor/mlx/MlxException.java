package dev.formwork.tensor.mlx;

/** A call into MLX failed. The message has MLX's own words. */
public final class MlxException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	MlxException(String message) {
		super(message);
	}

}
