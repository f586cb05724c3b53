package dev.formwork.constraint;

import java.util.concurrent.Semaphore;
import java.util.function.Function;

import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;

/**
 * Keeps costly schemas from taking all the cores and the heap, and from holding up usual
 * ones. Every schema is first tried on a small part of its work budget. One that needs
 * more starts again in a narrow lane, behind the others of its kind.
 */
final class CompileLanes {

	/** The first try gets one part in so many: tens of milliseconds by default. */
	private static final int QUICK_SHARE = 50;

	private final Semaphore quick;

	private final Semaphore slow;

	CompileLanes(int cores) {
		this.quick = new Semaphore(2 * cores, true);
		this.slow = new Semaphore(Math.max(1, cores / 4), true);
	}

	/**
	 * @throws SchemaException as the compiler does with the whole budget
	 */
	<T> T compile(SchemaDocument document, Function<SchemaDocument, T> compiler) {
		SchemaLimits limits = document.limits();
		SchemaLimits tight = new SchemaLimits(limits.maxBytes(), limits.maxDepth(), limits.maxWork() / QUICK_SHARE);
		try {
			return inLane(this.quick, SchemaDocument.of(document.source(), tight), compiler);
		}
		catch (SchemaException ex) {
			if (ex.kind() != SchemaException.Kind.TOO_COMPLEX) {
				throw ex;
			}
		}
		return inLane(this.slow, document, compiler);
	}

	private static <T> T inLane(Semaphore lane, SchemaDocument document, Function<SchemaDocument, T> compiler) {
		lane.acquireUninterruptibly();
		try {
			return compiler.apply(document);
		}
		finally {
			lane.release();
		}
	}

}
