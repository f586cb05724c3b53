package dev.formwork.tensor.mlx;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;

import dev.formwork.InstalledTools;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

/** A copy of the stand-in for mlx-c, which one test may tamper with. */
public record Shim(Path file) {

	public static Shim copyTo(Path folder) throws IOException {
		return copyTo(folder, AttentionShape.PLAIN);
	}

	static Shim copyTo(Path folder, AttentionShape shape) throws IOException {
		return new Shim(
				Files.copy(InstalledTools.require("mlx/shim-%s.so".formatted(shape)), folder.resolve("libmlxc.so")));
	}

	/** Makes a function report an error. */
	public Shim failing(String function) {
		return tamper(function, false);
	}

	/** Makes a function give wrong values. */
	public Shim miscomputing(String function) {
		return tamper(function, true);
	}

	public Shim mended() {
		return failing("");
	}

	public Shim pretendingGpu(long memory) {
		return call("shim_pretend_gpu", FunctionDescriptor.ofVoid(JAVA_LONG), memory);
	}

	private Shim tamper(String function, boolean silently) {
		return call("shim_break", FunctionDescriptor.ofVoid(ADDRESS, JAVA_BOOLEAN),
				Arena.ofAuto().allocateFrom(function), silently);
	}

	private Shim call(String name, FunctionDescriptor signature, Object... arguments) {
		try {
			Linker.nativeLinker()
				.downcallHandle(SymbolLookup.libraryLookup(this.file, Arena.global()).findOrThrow(name), signature)
				.invokeWithArguments(arguments);
			return this;
		}
		catch (Throwable ex) {
			throw new IllegalStateException(ex);
		}
	}

}
