package dev.formwork.generation.speculation;

/**
 * What followed each context in earlier replies, and how often that was right lately. It
 * is a direct-mapped table of fixed size, as in a branch predictor: a new context takes
 * its slot from an old one. A context is a 64-bit hash that includes whose reply it was,
 * so nobody's drafts come from another's replies.
 */
final class ReplyHistory {

	/** What a context predicts that has not been seen, or that nothing useful follows. */
	static final int NOTHING = -1;

	/** One more than the greatest {@link #recordOf record}. */
	static final int RECORDS = 16;

	private static final int SLOTS = 1 << 16;

	private static final byte UNTRIED = 1;

	private final long[] contexts = new long[SLOTS];

	private final int[] predictions = new int[SLOTS];

	private final byte[] records = new byte[SLOTS];

	int predictionOf(long context) {
		return holds(context) ? this.predictions[slot(context)] : NOTHING;
	}

	/**
	 * The context's last three outcomes or fewer, after a leading 1. So binary 110 is a
	 * hit and then a miss.
	 */
	int recordOf(long context) {
		return holds(context) ? this.records[slot(context)] : UNTRIED;
	}

	/** A prediction that has just been right survives one miss. */
	void learn(long context, int actual) {
		int slot = slot(context);
		if (!holds(context)) {
			this.contexts[slot] = context;
			this.predictions[slot] = actual;
			this.records[slot] = UNTRIED;
			return;
		}
		int record = this.records[slot];
		boolean hit = this.predictions[slot] == actual;
		if (!hit && (record == UNTRIED || (record & 1) == 0)) {
			this.predictions[slot] = actual;
		}
		int longer = 2 * record + (hit ? 1 : 0);
		this.records[slot] = (byte) ((longer < RECORDS) ? longer : RECORDS / 2 + longer % (RECORDS / 2));
	}

	/** The chance of a hit that a record suggests by itself. */
	static double chanceAfter(int record) {
		int outcomes = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(record);
		return (Integer.bitCount(record) - 0.5) / (outcomes + 1);
	}

	private boolean holds(long context) {
		return this.contexts[slot(context)] == context && this.records[slot(context)] != 0;
	}

	private static int slot(long context) {
		return (int) (context >>> 48);
	}

	/** Adds a number to a context, with the finaliser of SplitMix64. */
	static long mix(long context, long value) {
		long hash = context + (value + 1) * 0x9E3779B97F4A7C15L;
		hash = (hash ^ (hash >>> 30)) * 0xBF58476D1CE4E5B9L;
		hash = (hash ^ (hash >>> 27)) * 0x94D049BB133111EBL;
		return hash ^ (hash >>> 31);
	}

}
