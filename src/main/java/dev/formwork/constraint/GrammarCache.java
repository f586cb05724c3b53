package dev.formwork.constraint;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.schema.repair.RepairMode;
import dev.formwork.schema.repair.RepairedSchema;
import dev.formwork.support.Internal;
import dev.formwork.support.JobControl;
import dev.formwork.support.SharedJob;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

import org.springframework.stereotype.Component;

/**
 * Compiles each schema once, however many requests ask at the same time, and keeps the
 * grammars within a number of bytes. Refusals are kept too, so that sending a costly bad
 * schema again costs nothing. A compile that nobody waits for any more is stopped.
 * <p>
 * Compiling happens on platform threads: virtual threads are not preempted, so a few long
 * compiles on them would stall every stream.
 */
@Component
public class GrammarCache implements MeterBinder, AutoCloseable {

	private static final int ENTRY_BYTES = 1024;

	private static final String OUT_OF_TIME = "compiling it ran out of processor time, which a less busy server may not";

	private static final long COMPILER_STACK_BYTES = 32L << 20;

	private final ExecutorService compilers = Executors.newCachedThreadPool(
			Thread.ofPlatform().name("grammar-", 1).daemon().stackSize(COMPILER_STACK_BYTES).factory());

	/** Works while a new schema's prompt is read, and skips what it has no time for. */
	private final ExecutorService preparer = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS,
			new ArrayBlockingQueue<>(2), Thread.ofPlatform().name("mask-preparer").daemon().factory(),
			new ThreadPoolExecutor.DiscardOldestPolicy());

	private final SchemaLimits limits;

	private final long capacity;

	private volatile @Nullable Timer compileTime;

	private final AsyncCache<Key, Compilation> compilations;

	GrammarCache(SchemaProperties properties) {
		this.limits = properties.limits();
		this.capacity = properties.cacheSize().toBytes();
		this.compilations = Caffeine.newBuilder()
			.executor(this.compilers)
			.maximumWeight(this.capacity)
			.weigher(GrammarCache::weigh)
			.recordStats()
			.buildAsync();
	}

	/**
	 * Reads a schema as the specification does, and finds or compiles its grammar.
	 * @param schema a schema, or a string that holds one
	 * @throws SchemaException if the schema is refused
	 */
	public CompiledSchema get(JsonNode schema, GrammarOptions options, ModelDialect dialect) {
		return get(schema, options, RepairMode.NONE, dialect);
	}

	/** As {@link #get(JsonNode, GrammarOptions, ModelDialect)}, with repairs. */
	@Internal
	public CompiledSchema get(JsonNode schema, GrammarOptions options, RepairMode repairs, ModelDialect dialect) {
		return get(schema, null, options, repairs, dialect);
	}

	/**
	 * As {@link #get(JsonNode, GrammarOptions, RepairMode, ModelDialect)}.
	 * @param source a grammar for the schema's one string
	 * @throws GrammarException if that grammar is refused
	 */
	@Internal
	public CompiledSchema get(JsonNode schema, @Nullable GrammarSource source, GrammarOptions options,
			RepairMode repairs, ModelDialect dialect) {
		SchemaDocument document = schema.isString() ? SchemaDocument.parse(schema.stringValue(), this.limits)
				: SchemaDocument.of(schema, this.limits);
		return switch (compilation(document, new Key(document.fingerprint(), source, repairs, options, dialect))) {
			case Compiled compiled ->
				new CompiledSchema(compiled.cached().schema().forEqual(document).document(), compiled.cached());
			case Refused refused -> throw refused.reason();
		};
	}

	/** The grammars that are kept now. */
	public List<CachedGrammar> grammars() {
		return this.compilations.synchronous()
			.asMap()
			.values()
			.stream()
			.filter(Compiled.class::isInstance)
			.map((compilation) -> ((Compiled) compilation).cached())
			.toList();
	}

	/** Drops the grammars that were compiled for a model. */
	@Internal
	public void forget(ModelDialect dialect) {
		this.compilations.asMap().keySet().removeIf((key) -> key.dialect().equals(dialect));
	}

	/** The memory that grammars may take. */
	public long capacity() {
		return this.capacity;
	}

	public long hits() {
		return this.compilations.synchronous().stats().hitCount();
	}

	public long misses() {
		return this.compilations.synchronous().stats().missCount();
	}

	@Override
	public void bindTo(MeterRegistry meters) {
		Map.<String, ToDoubleFunction<GrammarCache>>of("hit", GrammarCache::hits, "miss", GrammarCache::misses)
			.forEach((result, count) -> FunctionCounter.builder("formwork.grammar.cache", this, count)
				.description("Look-ups in the grammar cache")
				.tag("result", result)
				.register(meters));
		this.compileTime = Timer.builder("formwork.grammar.compile")
			.description("Time to compile a schema")
			.register(meters);
	}

	private Compilation compilation(SchemaDocument document, Key key) {
		try {
			Compilation compilation = SharedJob.share(this.compilations, key, () -> compile(document, key));
			if (compilation instanceof Compiled compiled) {
				compiled.cached().countUse();
			}
			return compilation;
		}
		catch (CompletionException ex) {
			throw new IllegalStateException("The engine failed to compile a schema", ex);
		}
	}

	private Compilation compile(SchemaDocument document, Key key) {
		try {
			long start = System.nanoTime();
			RepairedSchema schema = RepairedSchema.of(document, key.repairs());
			Grammar grammar = compile(schema, key);
			ContextFreeGrammar contextFree = (key.source() == null) ? null : ContextFreeGrammar.compile(key.source(),
					key.options(), this.limits, key.dialect().tokenizer(), key.dialect().tokenIndex());
			Duration time = Duration.ofNanos(System.nanoTime() - start);
			Optional.ofNullable(this.compileTime).ifPresent((timer) -> timer.record(time));
			this.preparer.execute(grammar::prepareMasks);
			return new Compiled(new CachedGrammar(schema, key.options(), grammar, contextFree, time));
		}
		catch (GrammarException ex) {
			return new Refused(!JobControl.current().hasTimedOut() ? ex : new GrammarException(ex.kind(), OUT_OF_TIME));
		}
		catch (SchemaException ex) {
			return new Refused(!JobControl.current().hasTimedOut() ? ex
					: new SchemaException(ex.kind(), ex.pointer(), ex.keyword(), OUT_OF_TIME));
		}
	}

	private static Grammar compile(RepairedSchema schema, Key key) {
		try {
			return Grammar.compile(schema.document(), key.options(), key.dialect().tokenIndex());
		}
		catch (SchemaException ex) {
			throw ex.movedTo(schema.pointerAsWritten(ex.pointer()));
		}
	}

	private static int weigh(Key key, Compilation compilation) {
		long bytes = switch (compilation) {
			case Compiled compiled -> compiled.cached().sizeInBytes();
			case Refused refused -> 2L * (String.valueOf(refused.reason().getMessage()).length()
					+ ((key.source() != null) ? key.source().text().length() : 0));
		};
		return Math.clamp(ENTRY_BYTES + bytes, 0, Integer.MAX_VALUE);
	}

	@Override
	public void close() {
		this.compilers.shutdownNow();
		this.preparer.shutdownNow();
	}

	/** The fingerprint is that of the schema as written, so a hit repairs nothing. */
	private record Key(String fingerprint, @Nullable GrammarSource source, RepairMode repairs, GrammarOptions options,
			ModelDialect dialect) {
	}

	private sealed interface Compilation {

	}

	private record Compiled(CachedGrammar cached) implements Compilation {
	}

	private record Refused(RuntimeException reason) implements Compilation {
	}

}
