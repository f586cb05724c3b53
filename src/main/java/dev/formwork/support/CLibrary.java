package dev.formwork.support;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** Calls functions of the system's C library, where speed does not matter. */
@Internal
public final class CLibrary {

	private CLibrary() {
	}

	public static MethodHandle bind(String name, FunctionDescriptor signature, Linker.Option... options) {
		Linker linker = Linker.nativeLinker();
		return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, options);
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
