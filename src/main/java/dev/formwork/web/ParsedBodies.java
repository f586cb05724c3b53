package dev.formwork.web;

import org.springframework.http.HttpStatus;

/**
 * Keeps the parsed bodies of all open requests within half of the heap. A limit on bytes
 * cannot do that, since three bytes of JSON can be an object of a hundred.
 * <p>
 * A small body is never refused, as the number of requests bounds those. Nor is the only
 * large one, which no retry could help.
 */
final class ParsedBodies {

	/** Text is copied as it is parsed, rendered and tokenized. */
	private static final int COST_OF_BYTE = 12;

	private static final int COST_OF_VALUE = 100;

	private static final int SMALL_COST = 256 << 10;

	private final long capacity;

	private long held;

	ParsedBodies(long heapBytes) {
		this.capacity = heapBytes / 2;
	}

	/**
	 * Sets memory aside for a body until the result is closed.
	 * @throws ApiException if there is not enough
	 */
	Hold hold(byte[] body) {
		long cost = cost(body);
		if (cost <= SMALL_COST) {
			return () -> {
			};
		}
		take(cost);
		return () -> release(cost);
	}

	/** Marks inside strings count too, because schemas and arguments come as strings. */
	private static long cost(byte[] body) {
		long cost = (long) COST_OF_BYTE * body.length;
		for (byte mark : body) {
			cost += (mark == '{' || mark == '[' || mark == ',') ? COST_OF_VALUE : 0;
		}
		return cost;
	}

	private synchronized void take(long cost) {
		if (this.held > 0 && this.held + cost > this.capacity) {
			throw new ApiException(HttpStatus.TOO_MANY_REQUESTS, "queue_full", null,
					"The server is busy: other large requests hold the memory that this one needs (-Xmx). "
							+ "Try again shortly.");
		}
		this.held += cost;
	}

	private synchronized void release(long cost) {
		this.held -= cost;
	}

	interface Hold extends AutoCloseable {

		@Override
		void close();

	}

}
