package dev.formwork.constraint;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import tools.jackson.databind.JsonNode;

import org.springframework.stereotype.Component;

/**
 * Compiles each schema once, however many requests ask at the same time, and keeps the
 * grammars within a number of bytes. Refusals are kept too, so that sending a costly bad
 * schema again costs nothing.
 * <p>
 * Compiling happens on platform threads: virtual threads are not preempted, so a few long
 * compiles on them would stall every stream.
 */
@Component
public class GrammarCache implements AutoCloseable {

	private static final int ENTRY_BYTES = 1024;

	private static final long COMPILER_STACK_BYTES = 32L << 20;

	private final ExecutorService compilers = Executors.newCachedThreadPool(
			Thread.ofPlatform().name("grammar-", 1).daemon().stackSize(COMPILER_STACK_BYTES).factory());

	private final SchemaLimits limits;

	private final AsyncCache<Key, Outcome> outcomes;

	GrammarCache(SchemaProperties properties) {
		this.limits = properties.limits();
		this.outcomes = Caffeine.newBuilder()
			.executor(this.compilers)
			.maximumWeight(properties.cacheSize().toBytes())
			.weigher(GrammarCache::weigh)
			.buildAsync();
	}

	/**
	 * @param schema a schema, or a string that holds one
	 * @throws SchemaException if the schema is refused
	 */
	public CompiledSchema get(JsonNode schema, GrammarOptions options, ModelDialect dialect) {
		SchemaDocument document = schema.isString() ? SchemaDocument.parse(schema.stringValue(), this.limits)
				: SchemaDocument.of(schema, this.limits);
		return switch (outcome(document, new Key(document.fingerprint(), options, dialect.tokenIndex()))) {
			case Compiled compiled -> new CompiledSchema(document, compiled.grammar());
			case Refused refused -> throw refused.reason();
		};
	}

	private Outcome outcome(SchemaDocument document, Key key) {
		try {
			return this.outcomes.get(key, (_) -> compile(document, key)).join();
		}
		catch (CompletionException ex) {
			throw new IllegalStateException("The engine failed to compile a schema", ex);
		}
	}

	private static Outcome compile(SchemaDocument document, Key key) {
		try {
			return new Compiled(Grammar.compile(document, key.options(), key.tokens()));
		}
		catch (SchemaException ex) {
			return new Refused(ex);
		}
	}

	private static int weigh(Key key, Outcome outcome) {
		long bytes = switch (outcome) {
			case Compiled compiled -> compiled.grammar().sizeInBytes();
			case Refused refused -> 2L * String.valueOf(refused.reason().getMessage()).length();
		};
		return Math.clamp(ENTRY_BYTES + bytes, 0, Integer.MAX_VALUE);
	}

	@Override
	public void close() {
		this.compilers.shutdownNow();
	}

	private record Key(String fingerprint, GrammarOptions options, TokenIndex tokens) {
	}

	private sealed interface Outcome {

	}

	private record Compiled(Grammar grammar) implements Outcome {
	}

	private record Refused(SchemaException reason) implements Outcome {
	}

}
