package dev.formwork.constraint;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.constraint.DocumentValidator.Violation;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaLimits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** A backtick stands for a quote. The timeout is there to end a hang. */
@Timeout(60)
class DocumentValidatorTest {

	private static final SchemaLimits LIMITS = new SchemaLimits(2 << 20, 256, 20_000_000);

	/** On a virtual thread, as in a request. */
	private static Optional<Violation> check(String schema, String text) {
		DocumentValidator validator = new DocumentValidator(SchemaDocument.parse(schema.replace('`', '"'), LIMITS));
		return CompletableFuture.supplyAsync(() -> validator.check(text.replace('`', '"')), Thread::startVirtualThread)
			.join();
	}

	private static String complaint(String schema, String text) {
		return check(schema, text).orElseThrow().message();
	}

	private static String each(int count, IntFunction<String> item) {
		return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
	}

	/** Reaches the leaf in 2 to the power of 60 ways. */
	private static String fanOut(String combinator, String leaf, String rootKeywords) {
		return "{" + rootKeywords + "`$ref`:`#/$defs/0`,`$defs`:{`60`:" + leaf + "," + each(60,
				(i) -> "`%d`:{`%s`:[{`$ref`:`#/$defs/%3$d`},{`$ref`:`#/$defs/%3$d`}]}".formatted(i, combinator, i + 1))
				+ "}}";
	}

	@ParameterizedTest
	@ValueSource(strings = { "allOf", "anyOf" })
	void aSubschemaIsTriedOnceHoweverManyWaysLeadToIt(String combinator) {
		String schema = fanOut(combinator, "{`type`:`integer`}", "");
		assertThat(check(schema, "1")).isEmpty();
		assertThat(complaint(schema, "true")).contains("integer");
	}

	@Test
	void aRecursiveUnionIsNotExponentialInTheDepthOfTheDocument() {
		String schema = "{`oneOf`:[{`type`:`integer`}," + each(4, """
				{`type`:`object`,`properties`:{`op`:{`const`:%d},`left`:{`$ref`:`#`}},\
				`unevaluatedProperties`:false}"""::formatted) + "]}";
		String opening = "{`op`:3,`left`:".repeat(50);
		assertThat(check(schema, opening + "1" + "}".repeat(50))).isEmpty();
		assertThat(check(schema, opening + "null" + "}".repeat(50))).isPresent();
	}

	@Test
	void aRememberedVerdictStillEvaluatesItsMembers() {
		String schema = """
				{`allOf`:[{`$ref`:`#/$defs/a`},{`$ref`:`#/$defs/a`,`unevaluatedProperties`:false}],
				`$defs`:{`a`:{`properties`:{`a`:true}}}}""";
		assertThat(check(schema, "{`a`:1}")).isEmpty();
		assertThat(check(schema, "{`b`:1}")).isPresent();
	}

	@Test
	void aRememberedErrorNamesItsOwnPlace() {
		String schema = """
				{`prefixItems`:[{`not`:{`$ref`:`#/$defs/a`}},{`$ref`:`#/$defs/a`}],`$defs`:{`a`:{`not`:{}}}}""";
		assertThat(check(schema, "[true,true]").orElseThrow().pointer()).isEqualTo("/1");
	}

	@Test
	void whatCannotBeRememberedEndsWithTheBudget() {
		assertThat(complaint(fanOut("anyOf", "{`properties`:{`a`:{}}}", "`unevaluatedProperties`:false,"), "{`a`:1}"))
			.isEqualTo("the document cannot be checked: it takes too much work");
	}

	@Test
	void aDocumentMayNestDeeperThanAVirtualThreadsStack() {
		assertThat(check("{`items`:{`$ref`:`#`}}", "[".repeat(8000) + "]".repeat(8000))).isEmpty();
		assertThat(complaint("{`items`:{`$ref`:`#`}}", "[".repeat(500_000) + "]".repeat(500_000)))
			.contains("cannot be checked");
	}

	@ParameterizedTest
	@ValueSource(strings = { "1e999999999", "1e-999999999", "1e99999999999", "10e2147483647" })
	void aHugeExponentIsNeverComputedWith(String number) {
		assertThat(complaint("{`multipleOf`:7}", number)).contains("a number is out of range");
	}

	@ParameterizedTest
	@CsvSource({ "3, 3e999, true", "3, 1e999, false", "3, 9007199254740993, true", "2, 9007199254740993, false",
			"1e-330, 1e-331, false", "1e-330, 1, true", "9e399, 1, false", "9007199254740993, 9007199254740993, true" })
	void multiplesAreExact(String step, String number, boolean valid) {
		assertThat(check("{`multipleOf`:" + step + "}", number).isEmpty()).isEqualTo(valid);
	}

	@ParameterizedTest
	@ValueSource(strings = { "^(a+)+$", "^(a|a)*$", "^(?=(a*)*b)", "(?<=^(a*)*b)c", "(|){60}[]", "^(.*a){30}$" })
	void theAutomatonAnswersForEveryStringOnceBacktrackingHasExploded(String pattern) {
		String strings = "[" + each(300, (i) -> "`" + "a".repeat(100) + "c" + i + "`") + "]";
		assertThat(check("{`items`:{`not`:{`pattern`:`" + pattern + "`}}}", strings)).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { "^(a+)+\\\\1$", "(?<=(?=(a*)*b))", "((){99999}){99999}", "(?:|){99}()\\\\1[]" })
	void aPatternThatNeitherMatcherCanFinishIsReported(String pattern) {
		assertThat(complaint("{`not`:{`pattern`:`" + pattern + "`}}", "`" + "a".repeat(100) + "!`"))
			.startsWith("the document cannot be checked");
	}

	@Test
	void manyPatternsOnManyKeysShareOneBudget() {
		String schema = "{`patternProperties`:{" + each(2000, "`(.)\\\\1-%d`:true"::formatted) + "}}";
		assertThat(complaint(schema, "{" + each(2000, (i) -> "`" + "ab".repeat(50) + i + "`:1") + "}"))
			.endsWith("too much work");
	}

	@Test
	void aFormatCannotTakeASpentBudgetForItsVerdict() {
		String patterns = "[" + each(3, (_) -> "`" + "\\\\P{L}".repeat(3000) + "`") + "]";
		assertThat(complaint("{`contains`:{`not`:{`format`:`regex`}}}", patterns)).endsWith("too much work");
	}

	@ParameterizedTest
	@ValueSource(strings = { "date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid",
			"uri", "idn-email", "idn-hostname", "regex" })
	void aLongStringCannotHangAFormat(String format) {
		for (String repeated : new String[] { "a", "1", "a.", "1:", "P1", "é", "(" }) {
			assertThat(check("{`format`:`" + format + "`}", "`" + repeated.repeat(50_000) + " \\\\`")).isPresent();
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					{`anyOf`:[{`type`:`integer`,`maximum`:100},{`type`:`null`}]}       | 250           | ''   | maximum
					{`oneOf`:[{`type`:`null`},{`allOf`:[{`$ref`:`#/$defs/a`}]}],`$defs`:{`a`:{`type`:`string`,`format`:`date`}}} | `x` | '' | format
					{`anyOf`:[{`type`:`integer`,`maximum`:100},{`type`:`null`}]}       | 7.5           | ''   | type
					{`oneOf`:[{`minimum`:1},{`minimum`:2},{`type`:`null`}]}            | 3             | ''   | oneOf
					{`required`:[`z`],`properties`:{`a`:{`const`:1},`b`:{`enum`:[1]}}} | {`a`:2,`b`:2} | /a   | const
					{`required`:[`z`],`properties`:{`a`:{`const`:1},`b`:{`enum`:[1]}}} | {`a`:2,`b`:2} | /b   | enum
					{`required`:[`z`],`properties`:{`a`:{`const`:1},`b`:{`enum`:[1]}}} | {`a`:2,`b`:2} | ''   | required
					{`required`:[`z`],`properties`:{`ab`:{`const`:1}}}                 | {`a`:2,`ab`:2}| /a   |
					{`additionalProperties`:false}                                     | {`a`:1}       | ''   | additionalProperties
					{`unevaluatedProperties`:false}                                    | {`a`:1}       | ''   | unevaluatedProperties
					{`items`:[{}],`additionalItems`:false}                             | [1,2]         | /1   | additionalItems
					{`maxItems`:1,`items`:{`type`:`string`}}                           | [`a`,2]       | ''   | maxItems
					{`items`:{`items`:{`maxLength`:1}}}                                | [[],[`ab`]]   | /1   | maxLength
					{`contains`:{`const`:1}}                                           | [2]           | ''   | contains
					{`$schema`:`draft-07`,`contains`:{`const`:1}}                      | [2]           | ''   | contains
					{`contains`:{`const`:1},`maxContains`:1}                           | [1,1]         | ''   | maxContains
					{`propertyNames`:{`maxLength`:1}}                                  | {`ab`:1}      | ''   | propertyNames
					{`not`:{`type`:`integer`}}                                         | 1             | ''   | not
					{`if`:{`minimum`:5},`else`:{`multipleOf`:2}}                       | 3             | ''   | multipleOf
					{`dependencies`:{`a`:[`b`]}}                                       | {`a`:1}       | ''   | dependencies
					{`dependentSchemas`:{`a`:{`maxProperties`:0}}}                     | {`a`:1}       | ''   | maxProperties
					{`anyOf`:[{`type`:`null`},{}],`minimum`:5}                         | 1             | ''   | minimum
					{`type`:`integer`}                                                 | 1             | ''   |
					{`type`:`integer`}                                                 | [1            | ''   |
					""")
	void theMostSpecificKeywordAgainstAPlaceIsNamed(String schema, String text, String pointer, String keyword) {
		assertThat(keywordAgainst(schema, text, pointer)).isEqualTo(Optional.ofNullable(keyword));
	}

	@Test
	void onlyTheBranchThatAValueWasMeantForIsHeldAgainstIt() {
		String schema = """
				{`oneOf`:[{`properties`:{`kind`:{`const`:`cat`},`n`:{`type`:`string`}}},
				{`properties`:{`kind`:{`const`:`dog`},`n`:{`maximum`:9},`fur`:{`enum`:[1,2]}},`required`:[`y`,`z`]}]}""";
		assertThat(keywordAgainst(schema, "{`kind`:`dog`,`n`:10}", "/n")).contains("maximum");
		assertThat(keywordAgainst(schema, "{`kind`:`dog`,`fur`:3}", "/fur")).contains("enum");
		assertThat(keywordAgainst(schema, "{`kind`:`dog`,`n`:1}", "/n")).isEmpty();
		assertThat(keywordAgainst(schema, "{`kind`:`cat`,`n`:1}", "/n")).contains("type");
		assertThat(keywordAgainst(fanOut("anyOf", "{`maximum`:1}", ""), "2", "")).contains("maximum");
	}

	private static Optional<String> keywordAgainst(String schema, String text, String pointer) {
		return new DocumentValidator(SchemaDocument.parse(schema.replace('`', '"'), LIMITS))
			.keywordAgainst(text.replace('`', '"'), pointer);
	}

	@Test
	void aComplaintIsShortEvenIfTheEnumIsNot() {
		assertThat(complaint("{`enum`:[" + each(20_000, "`w%d`"::formatted) + "]}", "`x`")).hasSizeLessThan(1100);
	}

}
