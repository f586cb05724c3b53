package dev.formwork.grammar;

import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.constraint.DocumentValidator;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.repair.Repair;
import dev.formwork.schema.repair.RepairMode;
import dev.formwork.schema.repair.RepairedSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** What the grammar and the validator make of repaired schemas. A backtick is a quote. */
class RepairsTest {

	private static RepairedSchema repair(String schema, RepairMode mode) {
		return RepairedSchema.of(Grammars.document(schema), mode);
	}

	private static boolean accepts(RepairedSchema schema, String text) {
		Grammar grammar = Grammar.compile(schema.document(), GrammarOptions.DEFAULTS, TestVocabularies.SMALL);
		assertThat(grammar.relaxed()).isEmpty();
		return Grammars.accepts(grammar, text.replace('`', '"'));
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';',
			textBlock = """
							{`type`:`number`,`minimum`:0,`nullable`:true}                          ; null 2   ; -1     ; /nullable
							{`type`:[`string`,`integer`],`nullable`:true}                          ; null 2   ; 2.5    ; /nullable
							{`type`:`string`,`enum`:[`a`],`nullable`:true}                         ; null `a` ; `b`    ; /nullable
							{`const`:1,`nullable`:true}                                            ; null 1   ; 2      ; /nullable
							{`const`:1,`enum`:[1,2],`nullable`:true}                               ; null 1   ; 2      ; /nullable
							{`anyOf`:[{`const`:1},{`const`:2}],`nullable`:true}                    ; null 2   ; 3      ; /nullable
							{`oneOf`:[{`minimum`:1},{`maximum`:5}],`nullable`:true}                ; null 0   ; 3      ; /nullable
							{`allOf`:[{`type`:`integer`}],`anyOf`:[{`minimum`:1}],`nullable`:true} ; null 1   ; 0 1.5  ; /nullable
							{`allOf`:[{`type`:`integer`},{`nullable`:true,`title`:`t`}]}           ; null 1   ; 1.5    ; /allOf/1/nullable
					{`not`:{`maximum`:1},`nullable`:true}                                  ; null 2   ; 1      ; /nullable
							{`items`:{`$ref`:`#/$defs/a`,`nullable`:true},`contains`:{`$ref`:`#/$defs/a`},`$defs`:{`a`:{`const`:1}}} ; [null,1] ; [null] ; /items/nullable
							{`$ref`:`#/components/a`,`components`:{`a`:{`type`:`integer`,`nullable`:true}}} ; null ; `a` ; /components/a/nullable
							{`prefixItems`:[{`allOf`:[{`const`:1}],`nullable`:true},{`$ref`:`#/prefixItems/0/allOf/0`},{`$ref`:`#/prefixItems/0/allOf/0`,`nullable`:true}]} ; [null,1,null] [1,1,1] ; [1,null] [1,1,2] ; /prefixItems/0/nullable /prefixItems/2/nullable
							{`type`:`STRING`,`nullable`:true}                                      ; null `a` ; 1      ; /type /nullable
							{`type`:[`Int`,`integer`,`BOOL`,null]}                                 ; 1 true null ; 1.5 ; /type
							{`type`:`dict`,`additionalProperties`:{`type`:`list`,`items`:{`type`:`float`}}} ; {`a`:[1.5]} ; {`a`:[`b`]} ; /type /additionalProperties/type /additionalProperties/items/type
							{`if`:{`type`:`str`},`then`:false,`else`:{`not`:{`type`:`bool`}}}      ; 1        ; `a` true ; /if/type /else/not/type
							{`dependencies`:{`a`:{`properties`:{`b`:{`type`:`int`}}}}}             ; {`b`:`x`} ; {`b`:`x`,`a`:1} ; /dependencies/a/properties/b/type
							{`$dynamicRef`:`#a`,`$defs`:{`x`:{`$dynamicAnchor`:`a`,`type`:`int`}}} ; 1        ; `a`    ; /$defs/x/type
							{`properties`:{`type`:{`type`:`int`},`required`:true,`nullable`:true}} ; {`type`:1} ; {`type`:null} ; /properties/type/type
							{`properties`:{`a`:{`required`:true},`b`:{`required`:false}}}          ; {`a`:1}  ; {`b`:1} ; /properties/a/required /properties/b/required
							{`properties`:{`a`:{},`b`:{`required`:true}},`required`:[`a`]}         ; {`a`:1,`b`:1} ; {`a`:1} {`b`:1} ; /properties/b/required
							{`required`:true,`properties`:{`a`:{`required`:true,`properties`:{`b`:{`required`:true}}}}} ; {`a`:{`b`:1}} ; {} {`a`:{}} ; /properties/a/required /properties/a/properties/b/required /required
							{`properties`:{`a`:{`$ref`:`#/$defs/a`}},`$defs`:{`a`:{`required`:true}}} ; {`a`:1} ; {}   ; /$defs/a/required
							{`type`:`array`,`items`:null,`enum`:null,`description`:null,`default`:null} ; [1] ; null   ; /items /enum /description
							{`const`:null,`$ref`:null}                                             ; null     ; 1      ; /$ref
							{`type`:`object`,`properties`:[],`required`:null}                      ; {`a`:1}  ; 1      ; /properties /required
							{`format`:`time`,`pattern`:`^\\\\d\\\\d:\\\\d\\\\d$`}                  ; `14:31`  ; `14:31:00Z` ; /format
							{`format`:`uuid`,`pattern`:`(?i)^x$`}                                  ; `X`      ; `y`    ; /pattern /format
							{`patternProperties`:{`(?i)^a`:{`minimum`:1},`(?i:^a)`:{`maximum`:1}},`additionalProperties`:false} ; {`A`:1} ; {`A`:0} {`A`:2} {`b`:1} ; /patternProperties/(?i)^a
							{`patternProperties`:{`^[[:digit:]]`:{`const`:1}},`properties`:{`a`:{`$ref`:`#/patternProperties/^[[:digit:]]`}}} ; {`a`:1,`7`:1} ; {`a`:2} {`7`:2} ; /patternProperties/^[[:digit:]]
							{`propertyNames`:{`pattern`:`^a++b$`}}                                 ; {`aab`:1} ; {`a`:1} ; /propertyNames/pattern
							""")
	void aRepairReachesTheGrammarAndTheValidatorAndIsReported(String written, String valid, String invalid,
			String pointers) {
		RepairedSchema schema = repair(written, RepairMode.CLOSED_OBJECTS);
		DocumentValidator validator = new DocumentValidator(schema.document());
		for (String text : valid.split(" ", -1)) {
			assertThat(accepts(schema, text)).as(text).isTrue();
			assertThat(validator.check(text.replace('`', '"'))).isEmpty();
		}
		for (String text : invalid.split(" ", -1)) {
			assertThat(accepts(schema, text)).as(text).isFalse();
			assertThat(validator.check(text.replace('`', '"'))).as(text).isPresent();
		}
		assertThat(schema.repairs().stream().filter(Repair::changesMeaning).map(Repair::pointer))
			.containsExactlyInAnyOrder(pointers.split(" ", -1));
		assertThat(schema.written().source()).isEqualTo(Grammars.document(written).source());
	}

	@ParameterizedTest
	@ValueSource(strings = { "{`const`:{`type`:`STRING`,`nullable`:true},`default`:{`required`:null}}",
			"{`enum`:[{`properties`:[]}],`examples`:[{`type`:`int`}],`x-other`:{`type`:`int`}}",
			"{`$schema`:`http://json-schema.org/draft-07/schema#`,`items`:{`type`:`string`,`nullable`:true}}",
			"{`type`:`string`,`nullable`:false}", "{`format`:`date`,`pattern`:`^2024|^x`}",
			"{`format`:`date`,`pattern`:`(a)\\\\1`}", "{`format`:`phone`,`pattern`:`^1$`}",
			"{`properties`:{},`additionalProperties`:false}", "{`properties`:{},`patternProperties`:{`^a`:{}}}",
			"true" })
	void whatIsNotBrokenIsLeftAlone(String written) {
		SchemaDocument document = Grammars.document(written);
		RepairedSchema schema = RepairedSchema.of(document, RepairMode.CLOSED_OBJECTS);
		assertThat(schema.repairs()).isEmpty();
		assertThat(schema.document()).isSameAs(document);
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', textBlock = """
			{`type`:`object`,`properties`:{}}                                   ; {`k`:1}       ; false
			{`$ref`:`#/$defs/a`,`$defs`:{`a`:{`allOf`:[{`properties`:{}}]}}}    ; {`k`:1}       ; false
			{`properties`:{`a`:{`properties`:{}}}}                              ; {`a`:{`k`:1}} ; true
			{`properties`:{`a`:{`items`:{`$ref`:`#/$defs/a`}}},`$defs`:{`a`:{`properties`:{}}}} ; {`a`:[{`k`:1}]} ; true
			""")
	void emptyPropertiesAreAMapExceptAtAToolsRoot(String written, String text, boolean asArguments) {
		assertThat(accepts(repair(written, RepairMode.CLOSED_OBJECTS), text)).isTrue();
		assertThat(accepts(repair(written, RepairMode.CLOSED_ARGUMENTS), text)).isEqualTo(asArguments);
		assertThat(accepts(repair(written, RepairMode.NONE), text)).isFalse();
		assertThat(repair(written, RepairMode.CLOSED_OBJECTS).repairs()).noneMatch(Repair::changesMeaning);
	}

	@Test
	void emptyPropertiesDoNotOpenAnObjectThatAnotherPartCloses() {
		assertThat(accepts(repair("{`properties`:{},`allOf`:[{`properties`:{`a`:{}}}]}", RepairMode.CLOSED_OBJECTS),
				"{`k`:1}"))
			.isFalse();
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', textBlock = """
			{`type`:[`STRING`,`date`]}                                    ; "date" is not one of
			{`required`:true,`properties`:{`a`:{}}}                       ; only on a property
			{`required`:[`a`],`properties`:{`a`:{`required`:false}}}      ; own list requires "a"
			{`properties`:{`a`:null}}                                     ; /properties/a
			{`properties`:[`a`]}                                          ; must be an object
			{`pattern`:`a(?i)b`}                                          ; how far they reach
			{`pattern`:`(?x)a b`}                                         ; the flags are i, m and s
			{`patternProperties`:{`[[:letter:]]`:{}}}                     ; no POSIX class
			{`pattern`:`\\\\p{Letters}`}                                  ; no Unicode property
			{`type`:`json_schema`,`json_schema`:{}}                       ; a wrapper
			""")
	void whatIsAmbiguousIsRefused(String written, String cause) {
		assertThatExceptionOfType(SchemaException.class)
			.isThrownBy(() -> accepts(repair(written, RepairMode.CLOSED_OBJECTS), "1"))
			.withMessageContaining(cause);
	}

	@Test
	void aPatternTooLongForEitherMatcherIsRefused() {
		assertThatExceptionOfType(SchemaException.class)
			.isThrownBy(() -> Grammars.compile("{`pattern`:`" + "\\\\P{L}".repeat(10_000) + "`}"))
			.withMessageContaining("too long to be checked");
	}

	@Test
	void anEqualSchemaSharesTheRepairedCopyOnlyInTheSameOrder() {
		RepairedSchema first = repair("{`title`:`t`,`type`:`int`}", RepairMode.OPEN_OBJECTS);
		assertThat(first.forEqual(Grammars.document("{`title`:`t`, `type`:`int`}"))).isSameAs(first);
		assertThat(first.forEqual(Grammars.document("{`type`:`int`,`title`:`t`}")).document().source())
			.hasToString("{\"type\":\"integer\",\"title\":\"t\"}");
	}

	@Test
	void aFloodOfRepairsIsMadeInFullAndListedInPart() {
		RepairedSchema schema = repair(IntStream.range(0, 10_000)
			.mapToObj("`p%d`:{`type`:`int`}"::formatted)
			.collect(Collectors.joining(",", "{`properties`:{", "}}")), RepairMode.OPEN_OBJECTS);
		assertThat(schema.document().source().at("/properties/p9999/type").stringValue()).isEqualTo("integer");
		assertThat(schema.repairs()).hasSizeLessThan(2000);
		assertThat(schema.repairs().getLast().detail())
			.isEqualTo((10_001 - schema.repairs().size()) + " more repairs are not listed");
	}

}
