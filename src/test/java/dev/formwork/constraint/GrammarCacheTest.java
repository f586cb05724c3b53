package dev.formwork.constraint;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.testing.ScriptedModels;
import org.junit.jupiter.api.Test;

import org.springframework.util.unit.DataSize;

import static dev.formwork.testing.Request.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class GrammarCacheTest {

	private static final ModelDialect DIALECT = new ModelDialect(ScriptedModels.TOKENIZER, "");

	private static final String SCHEMA = "{\"type\": \"object\", \"properties\": {\"a\": {}, \"b\": {}}}";

	private static GrammarCache cacheOf(DataSize size) {
		return new GrammarCache(new SchemaProperties(null, null, null, size));
	}

	private static Grammar get(GrammarCache cache, String schema) {
		return cache.get(json(schema), GrammarOptions.DEFAULTS, DIALECT).grammar();
	}

	@Test
	void equalSchemasShareAGrammarHoweverManyAskAtOnce() {
		try (GrammarCache cache = cacheOf(DataSize.ofMegabytes(8))) {
			List<CompletableFuture<Grammar>> asked = Stream
				.generate(() -> CompletableFuture.supplyAsync(() -> get(cache, SCHEMA), Thread::startVirtualThread))
				.limit(16)
				.toList();
			Grammar grammar = get(cache, "{\"properties\":{\"a\":{},\"b\":{}},\"type\":\"object\"}");
			assertThat(asked).allSatisfy((other) -> assertThat(other.join()).isSameAs(grammar));
			assertThat(get(cache, "{\"type\": \"object\", \"properties\": {\"b\": {}, \"a\": {}}}"))
				.isNotSameAs(grammar);
			assertThat(cache.get(json(SCHEMA), GrammarOptions.AS_THE_SPEC_READS, DIALECT).grammar())
				.isNotSameAs(grammar);
		}
	}

	@Test
	void aGrammarLargerThanTheCacheIsNotKept() {
		try (GrammarCache cache = cacheOf(DataSize.ofBytes(100))) {
			Grammar first = get(cache, SCHEMA);
			await().untilAsserted(() -> assertThat(get(cache, SCHEMA)).isNotSameAs(first));
		}
	}

}
