package dev.formwork.constraint;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class CompileLanesTest {

	private static final SchemaDocument SCHEMA = SchemaDocument.parse("{}", SchemaLimits.DEFAULTS);

	private final CompileLanes lanes = new CompileLanes(2);

	@Test
	void costlySchemasGoOneAtATimeAndHoldUpNoUsualOne() {
		CompletableFuture<String> release = new CompletableFuture<>();
		AtomicInteger tried = new AtomicInteger();
		AtomicInteger withWholeBudget = new AtomicInteger();
		List<CompletableFuture<String>> costly = Stream.generate(() -> start(() -> this.lanes.compile(SCHEMA, (one) -> {
			if (one.limits().maxWork() < SchemaLimits.DEFAULTS.maxWork()) {
				tried.incrementAndGet();
				throw new SchemaException(SchemaException.Kind.TOO_COMPLEX, "", "", "it needs more");
			}
			withWholeBudget.incrementAndGet();
			return release.join();
		}))).limit(10).toList();
		await().until(() -> tried.get() == 10 && withWholeBudget.get() > 0);

		assertThat(start(() -> this.lanes.compile(SCHEMA, (_) -> "usual"))).succeedsWithin(Duration.ofSeconds(30));
		assertThat(withWholeBudget).hasValue(1);
		release.complete("costly");
		assertThat(costly).extracting(CompletableFuture::join).containsOnly("costly");
	}

	private static CompletableFuture<String> start(Supplier<String> compile) {
		return CompletableFuture.supplyAsync(compile, (task) -> Thread.ofPlatform().daemon().start(task));
	}

}
