package dev.formwork.text;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

import ai.djl.huggingface.tokenizers.jni.LibUtils;
import ai.djl.huggingface.tokenizers.jni.TokenizersLibrary;

/**
 * Hugging Face's Rust tokenizer, as DJL ships it. This is the only class that touches
 * DJL, and it uses the JNI layer: the wrapper above that reports usage, truncates by
 * default, and builds a string and a span for every token.
 */
final class NativeTokenizer {

	private static final Cleaner CLEANER = Cleaner.create();

	static {
		// Without these, DJL contacts a cloud metadata address and a telemetry service,
		// and looks for a GPU build to download. They must be set before it loads.
		System.setProperty("ai.djl.offline", "true");
		System.setProperty("OPT_OUT_TRACKING", "true");
		System.setProperty("RUST_FLAVOR", "cpu");
	}

	private final long handle;

	private final Cleaner.Cleanable deletion;

	/** Encoding shares it, and closing takes it alone. */
	private final ReadWriteLock lock = new ReentrantReadWriteLock();

	private boolean closed;

	/** Builds a tokenizer from the text of a {@code tokenizer.json}. */
	NativeTokenizer(String definition) {
		LibUtils.checkStatus();
		long handle = TokenizersLibrary.LIB.createTokenizerFromString(definition);
		this.handle = handle;
		this.deletion = CLEANER.register(this, () -> TokenizersLibrary.LIB.deleteTokenizer(handle));
	}

	/** The text must have no lone surrogate: one would corrupt every emoji in it. */
	long[] encode(String text) {
		this.lock.readLock().lock();
		try {
			if (this.closed) {
				throw new IllegalStateException("The tokenizer is closed");
			}
			return tokenIds(text);
		}
		finally {
			this.lock.readLock().unlock();
		}
	}

	private long[] tokenIds(String text) {
		long encoding = TokenizersLibrary.LIB.encode(this.handle, text, false);
		try {
			return TokenizersLibrary.LIB.getTokenIds(encoding);
		}
		finally {
			TokenizersLibrary.LIB.deleteEncoding(encoding);
			Reference.reachabilityFence(this);
		}
	}

	void close() {
		this.lock.writeLock().lock();
		try {
			this.closed = true;
			this.deletion.clean();
		}
		finally {
			this.lock.writeLock().unlock();
		}
	}

}
