package dev.formwork.support;

import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

/** The memory that {@code malloc} manages. */
@Internal
public final class NativeHeap {

	/** Only glibc has it. */
	private static final Optional<MethodHandle> MALLOC_TRIM = CLibrary.find("malloc_trim",
			FunctionDescriptor.of(JAVA_INT, JAVA_LONG));

	private NativeHeap() {
	}

	/**
	 * Gives freed memory back to the system. glibc otherwise keeps it in the arena of the
	 * thread that allocated it, of which there are eight for each core.
	 */
	public static void trim() {
		MALLOC_TRIM.ifPresent((trim) -> CLibrary.call(trim, 0L));
	}

}
