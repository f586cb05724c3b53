package dev.formwork.generation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import dev.formwork.grammar.Grammar;
import dev.formwork.schema.SchemaException;
import dev.formwork.support.Internal;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/**
 * Counts the heap that open requests hold, and refuses a request that would exceed a
 * limit. Memory is booked on a {@link Reservation}, and is returned when that is closed.
 * The ledger never makes a request wait, so it cannot cause a deadlock.
 * <p>
 * It has four accounts:
 * <ul>
 * <li>The raw bodies of requests that the model has not begun, up to
 * {@code formwork.limits.waiting-bytes}.
 * <li>The parsed bodies of open requests, up to half of the heap. Their size is
 * estimated: 3 MB of prose counts as 36 MB, and 3 MB of empty objects as 236 MB.
 * <li>The grammars of open requests, up to a quarter of the heap. The grammar cache's
 * limit does not cover these, since a request keeps its grammar after an eviction.
 * <li>The replies that clients have yet to read, up to a quarter of the heap. Large ones
 * may fill only half of that, so that they leave the others room to grow.
 * </ul>
 * Small parsed bodies, grammars and replies are not counted, so that ordinary requests go
 * on while large ones are refused.
 */
@Internal
@Component
public final class MemoryLedger implements MeterBinder {

	/** Text is copied as it is parsed, rendered and tokenized. */
	private static final int PARSED_BYTES_PER_BYTE = 12;

	private static final int PARSED_BYTES_PER_VALUE = 100;

	private static final int SMALL_PARSED_BODY = 256 << 10;

	private static final int SMALL_GRAMMAR = 64 << 10;

	private static final int LARGE_REPLY = 4 << 20;

	private final Account waitingBodies;

	private final Account parsedBodies;

	private final Account grammars;

	private final Account replies;

	/** How many reservations have each grammar. It is charged once for all of them. */
	private final Map<Grammar, Integer> grammarUsers = new HashMap<>();

	@Autowired
	MemoryLedger(LimitProperties limits) {
		this(limits.waitingBytes().toBytes(), Runtime.getRuntime().maxMemory());
	}

	MemoryLedger(long waitingBytes, long heapBytes) {
		this.waitingBodies = new Account(waitingBytes,
				"the waiting requests hold " + waitingBytes + " bytes already (formwork.limits.waiting-bytes)");
		this.parsedBodies = new Account(heapBytes / 2,
				"other large requests hold the memory that this one needs (-Xmx)");
		this.grammars = new Account(heapBytes / 4,
				"other requests' grammars hold the memory that this one's need (-Xmx)");
		this.replies = new Account(heapBytes / 4, "other replies hold the memory that so large a one needs "
				+ "(-Xmx; n, max_tokens and top_logprobs decide its size)");
	}

	@Override
	public void bindTo(MeterRegistry meters) {
		Map.of("waiting_bodies", this.waitingBodies, "parsed_bodies", this.parsedBodies, "grammars", this.grammars,
				"replies", this.replies)
			.forEach((name, account) -> Gauge.builder("formwork.heap.booked", account, this::chargedTo)
				.description("The heap that open requests are counted to hold")
				.baseUnit(BaseUnits.BYTES)
				.tag("account", name)
				.register(meters));
	}

	private synchronized double chargedTo(Account account) {
		return account.charged;
	}

	/** An empty reservation. */
	public Reservation open() {
		return new Reservation();
	}

	/** Punctuation inside strings counts too: schemas and arguments come as strings. */
	private static long parsedSize(byte[] body) {
		long size = (long) PARSED_BYTES_PER_BYTE * body.length;
		for (byte symbol : body) {
			size += (symbol == '{' || symbol == '[' || symbol == ',') ? PARSED_BYTES_PER_VALUE : 0;
		}
		return size;
	}

	/**
	 * Memory that is returned together. Each method that adds some throws a
	 * {@link GenerationException} if its account has no room. Any thread may close a
	 * reservation, and closing it again has no effect.
	 */
	public final class Reservation implements AutoCloseable {

		private final Set<Grammar> usedGrammars = new HashSet<>();

		private long waitingBytes;

		private long parsedBytes;

		private long grammarBytes;

		private long replyBytes;

		/** Other threads may still be working for a request that has ended. */
		private boolean closed;

		private Reservation() {
		}

		public void addWaitingBytes(int bytes) {
			synchronized (MemoryLedger.this) {
				MemoryLedger.this.waitingBodies.charge(bytes);
				this.waitingBytes += bytes;
			}
		}

		/** Books what a body will take once it is parsed. */
		public void addParsedBody(byte[] body) {
			long bytes = parsedSize(body);
			if (bytes <= SMALL_PARSED_BODY) {
				return;
			}
			synchronized (MemoryLedger.this) {
				MemoryLedger.this.parsedBodies.chargeOrRunAlone(bytes);
				this.parsedBytes += bytes;
			}
		}

		/**
		 * @throws SchemaException if this reservation's grammars alone exceed the limit,
		 * so that a retry could not succeed
		 */
		void addGrammar(Grammar grammar) {
			long bytes = grammar.sizeInBytes();
			if (bytes <= SMALL_GRAMMAR) {
				return;
			}
			synchronized (MemoryLedger.this) {
				if (this.closed || this.usedGrammars.contains(grammar)) {
					return;
				}
				if (this.grammarBytes + bytes > MemoryLedger.this.grammars.limit) {
					throw new SchemaException(SchemaException.Kind.TOO_COMPLEX, "", "",
							"with it, the request's grammars need more than a quarter of the server's heap (-Xmx)");
				}
				if (!MemoryLedger.this.grammarUsers.containsKey(grammar)) {
					MemoryLedger.this.grammars.charge(bytes);
				}
				MemoryLedger.this.grammarUsers.merge(grammar, 1, Integer::sum);
				this.usedGrammars.add(grammar);
				this.grammarBytes += bytes;
			}
		}

		/**
		 * Books a reply in advance if it may be large. A booking is capped, so that one
		 * always fits a server that is not busy.
		 * @return the bytes that were booked
		 */
		long expectReply(long bytes) {
			if (bytes <= LARGE_REPLY) {
				return 0;
			}
			Account replies = MemoryLedger.this.replies;
			long booking = Math.min(bytes, replies.limit / 4);
			synchronized (MemoryLedger.this) {
				replies.charge(booking, replies.limit / 2);
				this.replyBytes += booking;
			}
			return booking;
		}

		/**
		 * Counts more of a reply, and returns false if that overdraws the account. The
		 * bytes are counted even so, since the reply takes a while to end.
		 */
		boolean tryGrowReply(int bytes) {
			Account replies = MemoryLedger.this.replies;
			synchronized (MemoryLedger.this) {
				if (this.closed) {
					return true;
				}
				this.replyBytes += bytes;
				replies.charged += bytes;
				return replies.charged <= ((this.replyBytes > LARGE_REPLY) ? replies.limit / 2 : replies.limit);
			}
		}

		@Override
		public void close() {
			synchronized (MemoryLedger.this) {
				this.closed = true;
				MemoryLedger.this.replies.refund(this.replyBytes);
				this.replyBytes = 0;
				MemoryLedger.this.waitingBodies.refund(this.waitingBytes);
				MemoryLedger.this.parsedBodies.refund(this.parsedBytes);
				this.usedGrammars.forEach(this::stopUsing);
				this.usedGrammars.clear();
				this.waitingBytes = 0;
				this.parsedBytes = 0;
				this.grammarBytes = 0;
			}
		}

		private void stopUsing(Grammar grammar) {
			if (MemoryLedger.this.grammarUsers.computeIfPresent(grammar,
					(_, users) -> (users > 1) ? users - 1 : null) == null) {
				MemoryLedger.this.grammars.refund(grammar.sizeInBytes());
			}
		}

	}

	/** One limit and what is charged against it. Guarded by the ledger's lock. */
	private static final class Account {

		private final long limit;

		private final String reasonWhenFull;

		private long charged;

		Account(long limit, String reasonWhenFull) {
			this.limit = limit;
			this.reasonWhenFull = reasonWhenFull;
		}

		void charge(long bytes) {
			charge(bytes, this.limit);
		}

		void charge(long bytes, long ceiling) {
			if (this.charged + bytes > ceiling) {
				throw GenerationException.busy(this.reasonWhenFull);
			}
			this.charged += bytes;
		}

		/**
		 * As {@link #charge}, but an empty account takes any amount, because a refusal
		 * would ask for a retry that could never succeed.
		 */
		void chargeOrRunAlone(long bytes) {
			if (this.charged == 0) {
				this.charged = bytes;
			}
			else {
				charge(bytes);
			}
		}

		void refund(long bytes) {
			this.charged -= bytes;
		}

	}

}
