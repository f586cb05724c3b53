package dev.formwork.tensor;

import org.jspecify.annotations.Nullable;

import dev.formwork.support.Internal;

/**
 * What one recurrent operation remembers of one sequence. It starts as zeros.
 * <p>
 * A pass never writes over the state that it reads. It stages a new buffer, which takes
 * the old one's place only at {@link #commit()}. So a pass that fails changes nothing,
 * and a copy can share its buffer with the original.
 */
@Internal
public final class RecurrentState implements AutoCloseable {

	private @Nullable Shared current;

	private @Nullable Buffer staged;

	/** The committed buffer, or null for zeros. */
	public @Nullable Buffer current() {
		return (this.current != null) ? this.current.buffer : null;
	}

	/** Takes ownership of the buffer that the present pass writes. */
	public void stage(Buffer buffer) {
		discardStaged();
		this.staged = buffer;
	}

	/** Makes the staged buffer the state. */
	public void commit() {
		if (this.staged == null) {
			throw new IllegalStateException("No pass has written the state");
		}
		releaseCurrent();
		this.current = new Shared(this.staged);
		this.staged = null;
	}

	/** An independent copy of the committed state. No numbers are copied. */
	public RecurrentState copy() {
		RecurrentState copy = new RecurrentState();
		copy.current = this.current;
		if (this.current != null) {
			this.current.owners++;
		}
		return copy;
	}

	@Override
	public void close() {
		discardStaged();
		releaseCurrent();
	}

	private void discardStaged() {
		if (this.staged != null) {
			this.staged.free();
			this.staged = null;
		}
	}

	private void releaseCurrent() {
		if (this.current != null && --this.current.owners == 0) {
			this.current.buffer.free();
		}
		this.current = null;
	}

	/** A state's numbers, in a backend's memory and layout. */
	public interface Buffer {

		void free();

	}

	private static final class Shared {

		private final Buffer buffer;

		private int owners = 1;

		Shared(Buffer buffer) {
			this.buffer = buffer;
		}

	}

}
