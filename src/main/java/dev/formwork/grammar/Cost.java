package dev.formwork.grammar;

/**
 * Arithmetic on <em>costs</em>. A cost is the length in bytes of the shortest text that
 * finishes something: a value, a container or the document.
 */
final class Cost {

	/** The cost of something that cannot be finished. */
	static final long NEVER = Long.MAX_VALUE / 4;

	/** Finite costs saturate here, so that they neither overflow nor become NEVER. */
	private static final long HUGE = 1L << 31;

	private Cost() {
	}

	static long sum(long a, long b) {
		return (a >= NEVER || b >= NEVER) ? NEVER : Math.min(a + b, HUGE);
	}

	static long times(long cost, int count) {
		return (count <= 0) ? 0 : (cost >= NEVER) ? NEVER : Math.min(Math.min(cost, HUGE) * count, HUGE);
	}

}
