package dev.formwork.generation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import dev.formwork.grammar.Grammar;
import dev.formwork.schema.SchemaException;

/**
 * Keeps the grammars of all open requests within a quarter of the heap. The cache cannot,
 * since a request keeps its grammar alive after the cache has let it go. A grammar counts
 * once however many requests share it, and a small one not at all.
 */
final class GrammarsInUse {

	private static final int SMALL_BYTES = 64 << 10;

	private final long capacity;

	private final Map<Grammar, Integer> users = new HashMap<>();

	private long held;

	GrammarsInUse(long heapBytes) {
		this.capacity = heapBytes / 4;
	}

	Lease lease() {
		return new Lease();
	}

	private synchronized void take(Grammar grammar) {
		if (!this.users.containsKey(grammar)) {
			if (this.held + grammar.sizeInBytes() > this.capacity) {
				throw WaitingRoom.full("other requests' grammars hold the memory that this one's need (-Xmx)");
			}
			this.held += grammar.sizeInBytes();
		}
		this.users.merge(grammar, 1, Integer::sum);
	}

	private synchronized void release(Grammar grammar) {
		if (this.users.computeIfPresent(grammar, (_, count) -> (count > 1) ? count - 1 : null) == null) {
			this.held -= grammar.sizeInBytes();
		}
	}

	/** One request's grammars. For that request's thread. */
	final class Lease implements AutoCloseable {

		private final Set<Grammar> grammars = new HashSet<>();

		private long bytes;

		/**
		 * @throws SchemaException if this request's grammars alone are too large
		 * @throws GenerationException if they are with those of the others
		 */
		void add(Grammar grammar) {
			if (grammar.sizeInBytes() <= SMALL_BYTES || this.grammars.contains(grammar)) {
				return;
			}
			this.bytes += grammar.sizeInBytes();
			if (this.bytes > GrammarsInUse.this.capacity) {
				throw new SchemaException(SchemaException.Kind.TOO_COMPLEX, "", "",
						"with it, the request's grammars need more than a quarter of the server's heap (-Xmx)");
			}
			take(grammar);
			this.grammars.add(grammar);
		}

		@Override
		public void close() {
			this.grammars.forEach(GrammarsInUse.this::release);
			this.grammars.clear();
		}

	}

}
