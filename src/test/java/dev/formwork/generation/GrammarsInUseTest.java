package dev.formwork.generation;

import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.testing.ScriptedModels;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

class GrammarsInUseTest {

	private final Grammar one = enumOf(2000);

	private final Grammar other = enumOf(2000);

	/** Room for one of the two. */
	private final GrammarsInUse inUse = new GrammarsInUse(4 * this.one.sizeInBytes());

	private static Grammar enumOf(int words) {
		String schema = IntStream.range(0, words)
			.mapToObj("\"word %d\""::formatted)
			.collect(Collectors.joining(",", "{\"enum\": [", "]}"));
		return Grammar.compile(SchemaDocument.parse(schema, SchemaLimits.DEFAULTS), GrammarOptions.DEFAULTS,
				new TokenIndex(ScriptedModels.TOKENIZER.vocabulary()));
	}

	@Test
	void aSharedGrammarCountsOnceUntilItsLastRequestEnds() {
		GrammarsInUse.Lease first = this.inUse.lease();
		GrammarsInUse.Lease second = this.inUse.lease();
		first.add(this.one);
		second.add(this.one);
		first.close();
		assertThatExceptionOfType(GenerationException.class).isThrownBy(() -> this.inUse.lease().add(this.other))
			.matches((refusal) -> refusal.kind() == GenerationException.Kind.QUEUE_FULL);
		assertThatNoException().isThrownBy(() -> this.inUse.lease().add(enumOf(3)));
		second.close();
		assertThatNoException().isThrownBy(() -> this.inUse.lease().add(this.other));
	}

	@Test
	void aRequestThatCouldNeverFitIsNotToldToRetry() {
		GrammarsInUse.Lease lease = this.inUse.lease();
		lease.add(this.one);
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> lease.add(this.other))
			.withMessageContaining("-Xmx");
	}

}
