package dev.formwork.tensor.mlx;

import org.jspecify.annotations.Nullable;

/** There is no mlx-c library that works. The message says why. */
public final class MlxUnavailableException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final boolean absent;

	MlxUnavailableException(String message, @Nullable Throwable cause) {
		this(message, cause, false);
	}

	private MlxUnavailableException(String message, @Nullable Throwable cause, boolean absent) {
		super(message, cause);
		this.absent = absent;
	}

	static MlxUnavailableException absent(String message) {
		return new MlxUnavailableException(message, null, true);
	}

	/** Whether no library was named and none is installed, which is no fault. */
	public boolean isAbsent() {
		return this.absent;
	}

}
