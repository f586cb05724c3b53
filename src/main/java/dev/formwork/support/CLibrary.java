package dev.formwork.support;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/** Calls functions of the system's C library, where speed does not matter. */
@Internal
public final class CLibrary {

	private CLibrary() {
	}

	public static MethodHandle bind(String name, FunctionDescriptor signature, Linker.Option... options) {
		Linker linker = Linker.nativeLinker();
		return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, options);
	}

	/** As {@link #bind}, for a function that only some systems have. */
	static Optional<MethodHandle> find(String name, FunctionDescriptor signature) {
		Linker linker = Linker.nativeLinker();
		return linker.defaultLookup().find(name).map((function) -> linker.downcallHandle(function, signature));
	}

	public static Object call(MethodHandle function, Object... arguments) {
		try {
			return function.invokeWithArguments(arguments);
		}
		catch (Throwable ex) {
			throw new IllegalStateException("A call to the C library failed", ex);
		}
	}

}
