package dev.formwork.model.hub;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

import org.jspecify.annotations.Nullable;

import static dev.formwork.support.CLibrary.bind;
import static dev.formwork.support.CLibrary.call;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

/**
 * Locks a file as the hub's Python client does. On Linux, {@code flock} does not see the
 * {@code fcntl} locks that Java's own API takes.
 */
final class Flock {

	private static final int EXCLUSIVE_WITHOUT_WAITING = 2 | 4;

	private static final int WOULD_BLOCK = System.getProperty("os.name").startsWith("Linux") ? 11 : 35;

	private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();

	private static final MethodHandle FOPEN = bind("fopen", FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS));

	private static final MethodHandle FILENO = bind("fileno", FunctionDescriptor.of(JAVA_INT, ADDRESS));

	private static final MethodHandle FCLOSE = bind("fclose", FunctionDescriptor.of(JAVA_INT, ADDRESS));

	private static final MethodHandle FLOCK = bind("flock", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT),
			Linker.Option.captureCallState("errno"));

	private Flock() {
	}

	/**
	 * Null while someone else holds the lock. Where a file system has no locks the
	 * download goes ahead, and verification still keeps a spoilt file out.
	 */
	static @Nullable BlobLock tryLock(Path file) throws IOException {
		try (Arena arena = Arena.ofConfined()) {
			MemorySegment stream = (MemorySegment) call(FOPEN, arena.allocateFrom(file.toString()),
					arena.allocateFrom("ae"));
			if (stream.address() == 0) {
				throw new IOException("cannot open " + file + " for writing");
			}
			MemorySegment state = arena.allocate(CALL_STATE);
			BlobLock lock = () -> call(FCLOSE, stream);
			if ((int) call(FLOCK, state, call(FILENO, stream), EXCLUSIVE_WITHOUT_WAITING) != 0 && state.get(JAVA_INT,
					CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"))) == WOULD_BLOCK) {
				lock.close();
				return null;
			}
			return lock;
		}
	}

}
