package dev.formwork.tensor.mlx;

import java.io.IOException;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;

import dev.formwork.support.Internal;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.FloatType;
import org.jspecify.annotations.Nullable;

/** An mlx-c library that has passed its self-test. Safe for use by several threads. */
public final class Mlx {

	private static final Map<Path, Mlx> LOADED = new ConcurrentHashMap<>();

	private final Path file;

	private final MlxDevice device;

	private final Signatures signatures;

	private Mlx(Path file, SymbolLookup symbols) {
		this.file = file;
		MlxLibrary library = new MlxLibrary(symbols);
		this.device = MlxDevice.prepare(library);
		long stream = this.device.openStream();
		try {
			this.signatures = Signatures.probe(library, stream);
			try (Graph graph = new Graph(library, stream, this.signatures)) {
				SelfTest.run(graph);
			}
		}
		finally {
			this.device.closeStream(stream);
		}
		// A library whose counters fail is refused here, and not at the first scrape.
		memory();
	}

	/**
	 * Finds, loads and tests the library, once for each file.
	 * @param library the library or its folder, or null to look in the usual places
	 * @throws MlxUnavailableException if it is missing or does not work
	 */
	public static Mlx load(@Nullable Path library) {
		Path found = LibrarySearch.find(library, LibrarySearch.usualFolders(System.getenv()));
		try {
			return LOADED.computeIfAbsent(found.toRealPath(), Mlx::start);
		}
		catch (IOException ex) {
			throw new MlxUnavailableException(found + " cannot be read: " + ex, ex);
		}
	}

	/** The test has a thread of its own, since the caller's may be virtual. */
	private static Mlx start(Path file) {
		SymbolLookup symbols = LibrarySearch.open(file);
		try {
			return CompletableFuture
				.supplyAsync(() -> new Mlx(file, symbols), Thread.ofPlatform().name("mlx-self-test")::start)
				.join();
		}
		catch (CompletionException ex) {
			Throwable cause = (ex.getCause() != null) ? ex.getCause() : ex;
			throw new MlxUnavailableException(file + " failed its self-test: " + cause.getMessage(), cause);
		}
	}

	public Path file() {
		return this.file;
	}

	public boolean hasGpu() {
		return this.device.isGpu();
	}

	/** What all models together may take: on a Mac, Metal's recommended working set. */
	@Internal
	public long memoryLimit() {
		return this.device.memoryLimit();
	}

	/**
	 * A backend for one model, which belongs to the calling platform thread.
	 * @param activations the type of activations and caches, to which weights are
	 * converted
	 */
	public Backend open(FloatType activations) {
		return new MlxBackend(this.device, this.signatures, ElementType.of(activations));
	}

	/** What MLX holds for all models together. This never waits for a running model. */
	public Memory memory() {
		MlxLibrary library = library();
		return new Memory(library.counter(MlxFunction.GET_ACTIVE_MEMORY), library.counter(MlxFunction.GET_PEAK_MEMORY),
				library.counter(MlxFunction.GET_CACHE_MEMORY), library.liveHandles());
	}

	MlxLibrary library() {
		return this.device.library();
	}

	Signatures signatures() {
		return this.signatures;
	}

	/**
	 * MLX's memory, in bytes.
	 *
	 * @param active what arrays take now
	 * @param peak the most that they have taken
	 * @param cached freed buffers that MLX keeps for reuse
	 * @param liveHandles how many native objects this process has made and not yet freed
	 */
	public record Memory(long active, long peak, long cached, long liveHandles) {
	}

}
