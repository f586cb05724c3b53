package dev.formwork.tensor.mlx;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

/** Calls one mlx-c library, turns its errors into exceptions and counts its handles. */
final class MlxLibrary {

	/**
	 * Each model has a thread of its own, and MLX before 0.31.2 is not safe for two at
	 * once. The lock is fair so that a busy model cannot starve another.
	 */
	private static final Lock LOCK = new ReentrantLock(true);

	private static final ThreadLocal<String> LAST_ERROR = ThreadLocal.withInitial(() -> "");

	private final Map<MlxFunction, MethodHandle> functions = new EnumMap<>(MlxFunction.class);

	private final AtomicLong liveHandles = new AtomicLong();

	MlxLibrary(SymbolLookup symbols) {
		for (MlxFunction function : MlxFunction.values()) {
			MemorySegment address = symbols.find(function.symbol())
				.orElseThrow(
						() -> new MlxException("it has no " + function.symbol() + "; mlx-c 0.6 or later is needed"));
			MethodHandle handle = Linker.nativeLinker().downcallHandle(address, function.descriptor());
			this.functions.put(function,
					handle.asType(handle.type().generic()).asSpreader(Object[].class, handle.type().parameterCount()));
		}
		// This comes before any other call: the default handler ends the process.
		invoke(MlxFunction.SET_ERROR_HANDLER, errorHandler(), MemorySegment.NULL, MemorySegment.NULL);
	}

	/** Calls a function that returns a status. */
	void call(MlxFunction function, Object... arguments) {
		if ((int) invoke(function, arguments) != 0) {
			throw failure(function);
		}
	}

	/**
	 * Computes a vector of arrays. Only scheduling them takes the lock: for arrays that
	 * are scheduled, {@code mlx_eval} just waits, and another model can run meanwhile.
	 */
	void evaluate(long arrays) {
		call(MlxFunction.ASYNC_EVAL, arrays);
		if ((int) invokeUnlocked(MlxFunction.EVAL, arrays) != 0) {
			throw failure(MlxFunction.EVAL);
		}
	}

	/** Calls a function that writes eight bytes through its first parameter. */
	long query(MlxFunction function, Object... arguments) {
		try (Arena arena = Arena.ofConfined()) {
			MemorySegment result = arena.allocate(JAVA_LONG);
			Object[] all = new Object[1 + arguments.length];
			all[0] = result;
			System.arraycopy(arguments, 0, all, 1, arguments.length);
			call(function, all);
			return result.get(JAVA_LONG, 0);
		}
	}

	/**
	 * Reads one of the allocator's counters, without waiting for a model's step to end.
	 */
	long counter(MlxFunction function) {
		try (Arena arena = Arena.ofConfined()) {
			MemorySegment result = arena.allocate(JAVA_LONG);
			if ((int) invokeUnlocked(function, result) != 0) {
				throw failure(function);
			}
			return result.get(JAVA_LONG, 0);
		}
	}

	/** Calls a function that makes a handle, which the caller must {@link #free}. */
	long create(MlxFunction function, Object... arguments) {
		long handle = function.returnsStatus() ? query(function, arguments) : (long) invoke(function, arguments);
		if (handle == 0) {
			throw failure(function);
		}
		this.liveHandles.incrementAndGet();
		return handle;
	}

	void free(MlxFunction function, long handle) {
		call(function, handle);
		this.liveHandles.decrementAndGet();
	}

	/** The memory of a computed, contiguous array, valid until the array is freed. */
	MemorySegment floats(long array, long count) {
		MemorySegment data = (MemorySegment) invoke(MlxFunction.ARRAY_DATA_FLOAT32, array);
		if (data.address() == 0) {
			throw failure(MlxFunction.ARRAY_DATA_FLOAT32);
		}
		return data.reinterpret(count * Float.BYTES);
	}

	long liveHandles() {
		return this.liveHandles.get();
	}

	private Object invoke(MlxFunction function, Object... arguments) {
		LOCK.lock();
		try {
			return invokeUnlocked(function, arguments);
		}
		finally {
			LOCK.unlock();
		}
	}

	private Object invokeUnlocked(MlxFunction function, Object... arguments) {
		try {
			return (Object) Objects.requireNonNull(this.functions.get(function)).invokeExact(arguments);
		}
		catch (RuntimeException | Error ex) {
			throw ex;
		}
		catch (Throwable ex) {
			throw new IllegalStateException(ex);
		}
	}

	private static MlxException failure(MlxFunction function) {
		// mlx-c appends the place in its own source, which tells a user nothing.
		String message = LAST_ERROR.get().replaceFirst(" at \\S+:\\d+$", "");
		LAST_ERROR.remove();
		return new MlxException(function.symbol() + " failed" + (message.isEmpty() ? "" : ": " + message));
	}

	private static MemorySegment errorHandler() {
		try {
			MethodHandle handler = MethodHandles.lookup()
				.findStatic(MlxLibrary.class, "onError",
						MethodType.methodType(void.class, MemorySegment.class, MemorySegment.class));
			return Linker.nativeLinker()
				.upcallStub(handler, FunctionDescriptor.ofVoid(ADDRESS, ADDRESS), Arena.global());
		}
		catch (ReflectiveOperationException ex) {
			throw new IllegalStateException(ex);
		}
	}

	/**
	 * Called by mlx-c on the failing thread. An exception from here would end the JVM.
	 */
	static void onError(MemorySegment message, MemorySegment data) {
		try {
			LAST_ERROR.set(message.reinterpret(Long.MAX_VALUE).getString(0));
		}
		catch (Throwable _) {
			// The status still reports the failure, without its words.
		}
	}

}
