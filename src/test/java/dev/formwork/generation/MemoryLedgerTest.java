package dev.formwork.generation;

import java.nio.charset.StandardCharsets;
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

class MemoryLedgerTest {

	private static final byte[] OBJECTS = "{},".repeat(1 << 20).getBytes(StandardCharsets.UTF_8);

	private static final byte[] PROSE = "ab ".repeat(1 << 20).getBytes(StandardCharsets.UTF_8);

	private final MemoryLedger bodies = new MemoryLedger(1000, 256 << 20);

	private final Grammar one = enumOf(2000);

	private final Grammar other = enumOf(2000);

	/** Room for one of the two. */
	private final MemoryLedger grammars = new MemoryLedger(1000, 4 * this.one.sizeInBytes());

	private static Grammar enumOf(int words) {
		String schema = IntStream.range(0, words)
			.mapToObj("\"word %d\""::formatted)
			.collect(Collectors.joining(",", "{\"enum\": [", "]}"));
		return Grammar.compile(SchemaDocument.parse(schema, SchemaLimits.DEFAULTS), GrammarOptions.DEFAULTS,
				new TokenIndex(ScriptedModels.TOKENIZER.vocabulary()));
	}

	@Test
	void aSharedGrammarCountsOnceUntilItsLastRequestEnds() {
		MemoryLedger.Reservation first = this.grammars.open();
		MemoryLedger.Reservation second = this.grammars.open();
		first.addGrammar(this.one);
		second.addGrammar(this.one);
		first.close();
		assertThatExceptionOfType(GenerationException.class)
			.isThrownBy(() -> this.grammars.open().addGrammar(this.other))
			.matches((refusal) -> refusal.kind() == GenerationException.Kind.QUEUE_FULL);
		assertThatNoException().isThrownBy(() -> this.grammars.open().addGrammar(enumOf(3)));
		second.close();
		assertThatNoException().isThrownBy(() -> this.grammars.open().addGrammar(this.other));
	}

	@Test
	void aRequestThatCouldNeverFitIsNotToldToRetry() {
		MemoryLedger.Reservation reservation = this.grammars.open();
		reservation.addGrammar(this.one);
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> reservation.addGrammar(this.other))
			.withMessageContaining("-Xmx");
	}

	private MemoryLedger.Reservation parse(byte[] body) {
		MemoryLedger.Reservation reservation = this.bodies.open();
		reservation.addParsedBody(body);
		return reservation;
	}

	@Test
	void manyValuesCostMoreThanAsManyBytesOfText() {
		try (MemoryLedger.Reservation _ = parse(PROSE); MemoryLedger.Reservation _ = parse(PROSE)) {
			assertThatExceptionOfType(GenerationException.class).isThrownBy(() -> parse(OBJECTS))
				.withMessageContaining("-Xmx")
				.matches((refusal) -> refusal.kind() == GenerationException.Kind.QUEUE_FULL);
		}
	}

	@Test
	void theOnlyLargeBodyAndAnySmallOneAreTakenAndTheMemoryComesBack() {
		try (MemoryLedger.Reservation _ = parse(OBJECTS)) {
			assertThatNoException().isThrownBy(() -> parse(new byte[2000]));
			assertThatExceptionOfType(GenerationException.class).isThrownBy(() -> parse(PROSE));
		}
		assertThatNoException().isThrownBy(() -> parse(OBJECTS));
	}

	@Test
	void aReservationThatIsClosedTwiceReturnsItsMemoryOnce() {
		MemoryLedger.Reservation first = this.bodies.open();
		first.addWaitingBytes(600);
		first.close();
		first.close();
		this.bodies.open().addWaitingBytes(1000);
		assertThatExceptionOfType(GenerationException.class).isThrownBy(() -> this.bodies.open().addWaitingBytes(1))
			.withMessageContaining("formwork.limits.waiting-bytes");
	}

}
