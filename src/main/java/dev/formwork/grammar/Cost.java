package dev.formwork.grammar;

/** Lengths in bytes of the shortest way to finish something, added without overflow. */
final class Cost {

	/** There is no way. */
	static final long NEVER = Long.MAX_VALUE / 4;

	/** Where sums level off. Nothing this long is ever written, but it does exist. */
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
