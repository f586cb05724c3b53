package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.constraint.DocumentValidator;
import dev.formwork.schema.Relaxation;
import dev.formwork.schema.SchemaException;
import dev.formwork.span.SpanFinder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static dev.formwork.grammar.Grammars.accepts;
import static dev.formwork.grammar.Grammars.after;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * {@code x-verbatim} in the grammar, case by case; {@link RandomSchemaTest} mixes it with
 * every keyword. A backtick stands for a quote, and V for the keyword.
 */
class VerbatimTest {

	private static final List<String> TEXTS = List.of("Ship 250 chairs to New York by 2026-03-01.",
			"Ask \"Bo\" at bo@example.org\nin 北京市");

	private static String spelled(String schema) {
		return schema.replace("V", "`x-verbatim`:true");
	}

	private static Grammar compile(String schema) {
		return Grammars.compile(spelled(schema), GrammarOptions.DEFAULTS);
	}

	private static Grammar bind(String schema, List<String> texts) {
		return compile(schema).boundTo(new QuotableText(texts));
	}

	private static String endingOf(Matcher matcher) {
		return new String(matcher.ending().bytes(), StandardCharsets.UTF_8).replace('"', '`');
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', textBlock = """
			{V}                                                  ; `New York`        ; `New Yor`
			{V}                                                  ; `250 chairs`      ; `50 chairs`
			{V}                                                  ; 7                 ; ``
			{V}                                                  ; `\\`Bo\\` at`     ; `Bo at`
			{V}                                                  ; `org\\nin 北`     ; `01. Ask`
			{V}                                                  ; `\\u004eew`       ; `new`
			{`x-verbatim`:false,`maxLength`:3}                   ; `Old`             ; `York`
			{V,`anyOf`:[{`type`:`string`},{`type`:`null`}]}      ; null              ; `Oslo`
			{V,`pattern`:`^[0-9]+$`}                             ; `03`              ; `25`
			{V,`format`:`date`}                                  ; `2026-03-01`      ; `2026-03-02`
			{V,`format`:`email`}                                 ; `bo@example.org`  ; `o@example.org`
			{V,`minLength`:5,`maxLength`:8}                      ; `New York`        ; `to New York`
			{V,`enum`:[`chairs`,`tables`,`chair`]}               ; `chairs`          ; `chair`
			{V,`not`:{`enum`:[`New`,`York`]}}                    ; `New York`        ; `New`
			{`allOf`:[{`$ref`:`#/$defs/v`}],`$defs`:{`v`:{V}}}   ; `Ship`            ; `Sail`
			{`anyOf`:[{V},{`const`:`unknown`}]}                  ; `unknown`         ; `known`
			{`oneOf`:[{V},{`enum`:[`York`,`Oslo`]}]}             ; `Oslo`            ; `York`
			{`not`:{V}}                                          ; `New Yor`         ; `New York`
			{`if`:{V},`then`:{`maxLength`:3}}                    ; `Bergen`          ; `chairs`
			{`items`:{V},`uniqueItems`:true}                     ; [`New`,`New York`]; [`New`,`New`]
			{`contains`:{V,`type`:`string`}}                     ; [`x`,`by`]        ; [`x`,`y`]
			""")
	void theGrammarAndTheValidatorAgree(String schema, String valid, String invalid) {
		Grammar grammar = bind(schema, TEXTS);
		SpanFinder finder = new SpanFinder(TEXTS);
		DocumentValidator validator = new DocumentValidator(Grammars.document(spelled(schema)))
			.withSpans((value) -> finder.find(value).isPresent());

		assertThat(grammar.relaxed()).isEmpty();
		assertThat(accepts(grammar, valid.replace('`', '"'))).isTrue();
		assertThat(accepts(grammar, invalid.replace('`', '"'))).isFalse();
		assertThat(validator.check(valid.replace('`', '"'))).isEmpty();
		assertThat(validator.check(invalid.replace('`', '"'))).isPresent();
	}

	@Test
	void whatTheTextCannotSatisfyIsNeverBegun() {
		Grammar grammar = bind("""
				{`type`:`object`,`properties`:{
				 `host`:{`type`:`object`,`properties`:{`ip`:{V,`type`:`string`,`format`:`ipv4`}},`required`:[`ip`]},
				 `id`:{V,`type`:[`string`,`null`],`format`:`uuid`}}}""", TEXTS);

		assertThat(after(grammar, "{`").forcedBytes()).asString().isEqualTo("id\"");
		assertThat(after(grammar, "{`id`:").expected()).isEqualTo("null");
	}

	@Test
	void theRestOfAWordIsForcedAndEndingsAreSpans() {
		Grammar free = bind("{V,`type`:`string`}", TEXTS);
		assertThat(after(free, "`cha").forcedBytes()).asString().isEqualTo("irs");
		assertThat(endingOf(after(free, "`New Y"))).isEqualTo("ork`");
		assertThat(endingOf(bind("{V,`type`:`string`,`pattern`:`[0-9] .*k$`}", TEXTS).newMatcher()))
			.isEqualTo("`250 chairs to New York`");
	}

	@Test
	void aUniqueArrayEndsWhenItHasUsedUpTheSpans() {
		Grammar grammar = bind("{`type`:`array`,`items`:{V,`type`:`string`},`uniqueItems`:true,`minItems`:3}",
				List.of("red blue"));

		assertThat(endingOf(grammar.newMatcher())).isEqualTo("[`red`,`blue`,`red blue`]");
		assertThat(after(grammar, "[`red`,`red").forcedBytes()).asString().isEqualTo(" blue\"");
		assertThat(after(grammar, "[`red blue`,`blue`,`red`").expected()).isEqualTo("]");
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';',
			textBlock = """
					{V,`type`:`string`,`format`:`uuid`} ; /x-verbatim ; no span
					{V,`enum`:[`Oslo`]} ; /x-verbatim ; no span
					{`not`:{V},`const`:`York`} ; /not/x-verbatim ; must not be a span
					{`type`:`object`,`properties`:{`a`:{V,`const`:`x`},`b`:{V,`const`:`y`}},`required`:[`b`]} ; /properties/b/x-verbatim ; no span
					{`type`:`array`,`items`:{V,`type`:`string`,`pattern`:`^[0-9]+$`},`minItems`:5,`uniqueItems`:true} ; /items/x-verbatim ; too few
					""")
	void aSchemaThatTheTextLeavesNoValueIsRefused(String schema, String pointer, String reason) {
		Grammar cached = compile(schema);
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> cached.boundTo(new QuotableText(TEXTS)))
			.withMessageContaining(reason)
			.satisfies((ex) -> assertThat(ex.kind()).isEqualTo(SchemaException.Kind.UNSATISFIABLE))
			.satisfies((ex) -> assertThat(ex.pointer()).isEqualTo(pointer));
	}

	@Test
	void bindingLeavesTheCachedGrammarAndOtherRequestsAsTheyWere() {
		Grammar cached = compile("{`type`:`object`,`properties`:{`a`:{V,`type`:`string`},`more`:{`$ref`:`#`}}}");
		Grammar oslo = cached.boundTo(new QuotableText(List.of("Oslo")));
		Grammar none = cached.boundTo(new QuotableText(List.of(" ")));
		Grammar rome = cached.boundTo(new QuotableText(List.of("Rome")));

		List<Grammar> grammars = List.of(cached, oslo, none, rome);
		assertThat(grammars).map((grammar) -> accepts(grammar, "{\"more\":{\"a\":\"Oslo\"}}"))
			.containsExactly(true, true, false, false);
		assertThat(grammars).map((grammar) -> accepts(grammar, "{\"a\":\"Rome\"}"))
			.containsExactly(true, false, false, true);
	}

	@Test
	void theIndexIsCountedOnceForARequestsGrammars() {
		QuotableText text = new QuotableText(List.of("word ".repeat(100_000)));
		assertThat(compile("{V}").boundTo(text).sizeInBytes()).isGreaterThan(4 * 500_000);
		assertThat(compile("{`items`:{V}}").boundTo(text).sizeInBytes()).isLessThan(10_000);
	}

	@Test
	void tooManyPatternsOverALongTextAreRefused() {
		String schema = IntStream.range(1, 400)
			.mapToObj((i) -> "`p%d`:{V,`maxLength`:%d}".formatted(i, i))
			.collect(Collectors.joining(",", "{`properties`:{", "}}"));
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> bind(schema, List.of("a ".repeat(100_000))))
			.satisfies((ex) -> assertThat(ex.kind()).isEqualTo(SchemaException.Kind.TOO_COMPLEX));
	}

	@Test
	void onKeysItIsLeftToTheValidator() {
		assertThat(compile("{`propertyNames`:{V}}").relaxed()).map(Relaxation::pointer)
			.containsExactly("/propertyNames/x-verbatim");
	}

	@Test
	void itsValueIsABoolean() {
		assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> compile("{`x-verbatim`:`yes`}"))
			.withMessageContaining("true or false");
	}

}
