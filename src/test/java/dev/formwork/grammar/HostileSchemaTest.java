package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.stream.Stream;

import dev.formwork.constraint.DocumentValidator;
import dev.formwork.constraint.DocumentValidator.Violation;
import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.schema.repair.RepairMode;
import dev.formwork.schema.repair.RepairedSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static dev.formwork.grammar.HostileSchemas.each;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * The timeout is there to end a hang. Without the budgets, these take minutes or more.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HostileSchemaTest {

	/** A twentieth of the default unless asked for, to keep the suite short. */
	private static final long WORK = Long.getLong("hostile.work", SchemaLimits.DEFAULTS.maxWork() / 20);

	static Stream<String> names() {
		return HostileSchemas.BY_NAME.keySet().stream();
	}

	@ParameterizedTest
	@MethodSource("names")
	void isRefusedAsTooComplexOrServed(String name) {
		SchemaDocument written = SchemaDocument.parse(HostileSchemas.BY_NAME.get(name).get().replace('`', '"'),
				new SchemaLimits(SchemaLimits.DEFAULTS.maxBytes(), SchemaLimits.DEFAULTS.maxDepth(), WORK));
		try {
			SchemaDocument document = RepairedSchema.of(written, RepairMode.CLOSED_OBJECTS).document();
			Grammar grammar = Grammar.compile(document, GrammarOptions.DEFAULTS, TestVocabularies.SMALL);
			assertThat(grammar.newMatcher().mask().count()).isPositive();
			String shortest = new String(grammar.newMatcher().ending().bytes(), StandardCharsets.UTF_8);
			Optional<Violation> violation = new DocumentValidator(document).check(shortest);
			if (grammar.relaxed().isEmpty() && violation.isPresent()) {
				assertThat(violation.get().message()).endsWith("too much work");
			}
		}
		catch (SchemaException refusal) {
			assertThat(refusal.kind()).as(refusal.getMessage()).isEqualTo(SchemaException.Kind.TOO_COMPLEX);
		}
	}

	@Test
	void aSearchThatGivesUpProvesNothing() {
		Grammar grammar = Grammars.compile("{`type`:`integer`,`minimum`:2,`not`:{`anyOf`:["
				+ each(1500, (i) -> "{`multipleOf`:" + (i + 2) + "}") + "]}}");
		assertThat(grammar.relaxed()).extracting(Relaxation::keyword).contains("multipleOf");
		assertThat(Grammars.accepts(grammar, "1511")).isTrue();
	}

	@Test
	void aMatcherThatWouldTakeTooLongThrowsAndStaysPut() {
		Grammar grammar = Grammars.compile("{`anyOf`:["
				+ each(120, "{`type`:`array`,`uniqueItems`:true,`items`:{`$ref`:`#`},`maxItems`:1%d}"::formatted)
				+ "]}");
		Matcher matcher = Grammars.after(grammar, "[");
		assertThatExceptionOfType(SchemaException.class)
			.isThrownBy(() -> matcher.advance("[],[[],[[]],[]".getBytes(StandardCharsets.UTF_8)))
			.withMessageContaining("more work than one token is allowed");
		assertThat(matcher.ending().bytes()).asString().isEqualTo("]");
	}

	@Test
	void openAlternativesCannotFillTheHeap() {
		Grammar grammar = Grammars.compile(
				"{`anyOf`:[" + each(1000, "{`type`:`array`,`items`:{`$ref`:`#`},`maxItems`:1%d}"::formatted) + "]}");
		Matcher matcher = grammar.newMatcher();
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> {
			for (int depth = 0; depth < 300; depth++) {
				matcher.advance(new byte[] { '[' });
			}
		});
	}

	@Test
	void anEndingThatIsTooMuchWorkIsLongerThanAnyBudget() {
		Matcher matcher = Grammars
			.after(Grammars.compile(HostileSchemas.BY_NAME.get("many placeholders under a long key").get()), "{");
		assertThat(matcher.endingLength()).isEqualTo(Integer.MAX_VALUE);
		assertThat(matcher.advance(new byte[] { '"' })).isTrue();
	}

}
