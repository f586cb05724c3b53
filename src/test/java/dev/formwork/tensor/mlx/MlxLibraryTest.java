package dev.formwork.tensor.mlx;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;

class MlxLibraryTest {

	private MlxLibrary library;

	private boolean anotherThreadGotThrough;

	@Test
	@EnabledOnOs(OS.LINUX)
	void anotherModelCanCallWhileOneWaitsForItsArrays(@TempDir Path folder) throws Exception {
		SymbolLookup shim = LibrarySearch.open(Shim.copyTo(folder).file());
		MemorySegment eval = Linker.nativeLinker()
			.upcallStub(MethodHandles.lookup().bind(this, "whileWaiting", MethodType.methodType(int.class, long.class)),
					MlxFunction.EVAL.descriptor(), Arena.global());
		this.library = new MlxLibrary((name) -> name.equals("mlx_eval") ? Optional.of(eval) : shim.find(name));
		long arrays = this.library.create(MlxFunction.VECTOR_ARRAY_NEW_DATA, MemorySegment.NULL, 0L);
		this.library.evaluate(arrays);
		this.library.free(MlxFunction.VECTOR_ARRAY_FREE, arrays);
		assertThat(this.anotherThreadGotThrough).isTrue();
	}

	/** Stands in for {@code mlx_eval}. */
	int whileWaiting(long arrays) {
		this.anotherThreadGotThrough = CompletableFuture
			.supplyAsync(() -> this.library.query(MlxFunction.GET_MEMORY_LIMIT) > 0)
			.completeOnTimeout(false, 10, TimeUnit.SECONDS)
			.join();
		return 0;
	}

}
