package dev.formwork.tensor.jvm;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

import org.jspecify.annotations.Nullable;

import static dev.formwork.support.CLibrary.bind;
import static dev.formwork.support.CLibrary.call;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

/**
 * One backend's memory outside the heap, handed out as plain addresses.
 * <p>
 * It comes from {@code malloc} and not from an arena, because an arena zeroes its memory
 * before Linux can be asked for huge pages, and every token reads all of the weights.
 * <p>
 * Recycled memory is kept for the next request of the same size. Beyond a small reserve
 * its pages go back to the system meanwhile, so that another model can have them.
 */
final class NativeMemory implements AutoCloseable {

	/** The whole address space. Being a constant, it costs a hot loop no checks. */
	static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

	private static final long CACHE_LINE = 64;

	private static final long HUGE_PAGE = 2L << 20;

	private static final long SLAB_BYTES = 64L << 20;

	/** How much recycled memory keeps its pages. */
	static final long RESERVE_BYTES = 32L << 20;

	private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

	private static final int MADV_HUGEPAGE = 14;

	/** Linux's {@code MADV_DONTNEED}, or the {@code MADV_FREE} of macOS. */
	private static final int MADV_DISCARD = LINUX ? 4 : 5;

	/** Other systems get no advice. */
	private static final boolean ADVISED = LINUX || System.getProperty("os.name", "").startsWith("Mac");

	private static final long PAGE = ADVISED ? (int) call(bind("getpagesize", FunctionDescriptor.of(JAVA_INT))) : 1;

	private static final MethodHandle MALLOC = bind("malloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));

	private static final MethodHandle FREE = bind("free", FunctionDescriptor.ofVoid(JAVA_LONG));

	private static final @Nullable MethodHandle MADVISE = ADVISED
			? bind("madvise", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT)) : null;

	private static final AtomicLong BYTES_OF_ALL = new AtomicLong();

	private final List<Slab> slabs = new ArrayList<>();

	/** What has kept its pages comes first. */
	private final Map<Long, Deque<Recycled>> recycledBySize = new HashMap<>();

	private long bytesInReserve;

	private long next;

	private long limit;

	private long bytesCarved;

	private long bytesInUse;

	private boolean closed;

	/** Memory of undefined content that starts on a cache line. */
	long allocate(long bytes) {
		requireOpen();
		Recycled recycled = recycled(bytes).poll();
		long address = (recycled != null) ? recycled.address() : carve(alignUp(bytes, CACHE_LINE));
		this.bytesInReserve -= (recycled != null && recycled.hasPages()) ? bytes : 0;
		this.bytesInUse += bytes;
		return address;
	}

	void recycle(long address, long bytes) {
		this.bytesInUse -= bytes;
		if (this.closed) {
			return;
		}
		if (this.bytesInReserve + bytes <= RESERVE_BYTES) {
			this.bytesInReserve += bytes;
			recycled(bytes).addFirst(new Recycled(address, true));
		}
		else {
			discardPages(address, bytes);
			recycled(bytes).addLast(new Recycled(address, false));
		}
	}

	private Deque<Recycled> recycled(long bytes) {
		return this.recycledBySize.computeIfAbsent(bytes, (_) -> new ArrayDeque<>());
	}

	/** Gives back the whole pages in a range, whose content is then undefined. */
	private static void discardPages(long address, long bytes) {
		long start = alignUp(address, PAGE);
		long end = (address + bytes) & -PAGE;
		if (MADVISE != null && start < end) {
			call(MADVISE, start, end - start, MADV_DISCARD);
		}
	}

	long bytesInUse() {
		return this.bytesInUse;
	}

	/** What the process's other backends have taken. */
	long bytesOfOthers() {
		return BYTES_OF_ALL.get() - this.bytesCarved;
	}

	void requireOpen() {
		if (this.closed) {
			throw new IllegalStateException("The backend is closed");
		}
	}

	private long carve(long bytes) {
		this.bytesCarved += bytes;
		BYTES_OF_ALL.addAndGet(bytes);
		if (bytes > SLAB_BYTES / 4) {
			return newSlab(bytes);
		}
		if (this.next + bytes > this.limit) {
			this.next = newSlab(SLAB_BYTES);
			this.limit = this.next + SLAB_BYTES;
		}
		this.next += bytes;
		return this.next - bytes;
	}

	private long newSlab(long bytes) {
		long slab = (long) call(MALLOC, bytes + HUGE_PAGE);
		if (slab == 0) {
			throw new IllegalStateException("The system has no room for " + (bytes >> 20) + " MiB more");
		}
		this.slabs.add(new Slab(slab, bytes + HUGE_PAGE));
		long start = alignUp(slab, HUGE_PAGE);
		if (MADVISE != null && LINUX) {
			// Only advice: a kernel without huge pages refuses it, and nothing is lost.
			call(MADVISE, start, bytes, MADV_HUGEPAGE);
		}
		return start;
	}

	@Override
	public void close() {
		this.closed = true;
		for (Slab slab : this.slabs) {
			// The C library may keep a freed slab for itself.
			discardPages(slab.address(), slab.bytes());
			call(FREE, slab.address());
		}
		this.slabs.clear();
		BYTES_OF_ALL.addAndGet(-this.bytesCarved);
		this.bytesCarved = 0;
	}

	private static long alignUp(long value, long alignment) {
		return (value + alignment - 1) & -alignment;
	}

	private record Slab(long address, long bytes) {
	}

	private record Recycled(long address, boolean hasPages) {
	}

}
