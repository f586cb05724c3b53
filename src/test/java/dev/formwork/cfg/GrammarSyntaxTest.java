package dev.formwork.cfg;

import java.nio.charset.StandardCharsets;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.TestVocabularies;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.support.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** In the tables, {@code ¶} is a line break. */
class GrammarSyntaxTest {

	@ParameterizedTest
	@CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
			root ::= "a" | "b" "c"* # note                    ¦ bcc        ¦ ac
			root ::= (¶  "a" |¶  "b"¶) x¶x ::= "\\x41\\u00e9\\n"? ¦ bAé¶      ¦ bA
			root ::= "a"¶  | "b"                               ¦ b          ¦ ab
			root ::= [^a-c\\]] . [a-]{2,3}                     ¦ 雪😀a-     ¦ ]xaa
			root ::= "a"{2} "b"{1,} "c"{,1}                    ¦ aabb       ¦ aabcc
			root ::= root "+" root | "1"                       ¦ 1+1+1      ¦ 1+
			root ::= a¶a ::= b "x" | "y"¶b ::= a "z"           ¦ yzxzx      ¦ yz
			root ::= [a-z]+ [a-z] "!"                          ¦ ab!        ¦ a!
			?start: a+ -> many¶!a.2: "x"i [B]¶B: "0".."9"      ¦ X1xx       ¦ x11
			start: "a"~2 "b"~1..2 /c{2}/ // note               ¦ aabcc      ¦ aabbbcc
			start: A¶A: B ("-" B)*¶B: /\\d+/                   ¦ 1-22       ¦ 1-
			start: /a.b/s /[[:upper:]]/ /é/i                   ¦ a¶bZÉ      ¦ a¶bzé
			%import common.INT -> N¶%import common.WS¶%ignore WS¶start: N N ¦ ` 1¶ 2 ` ¦ 12
			%import common¶start: ESCAPED_STRING SIGNED_FLOAT  ¦ "a\\""-1e3 ¦ "a"1
			start: "<" %json {"type": "integer", "maximum": 12} "3>" ¦ <123> ¦ <133>
			start: (%json {"required": ["a"], "type": "object"} ";")+ ¦ {"a":1};{"a":[]}; ¦ {};
			""")
	void aGrammarMeansWhatItsDialectSays(String text, String good, String bad) {
		ContextFreeGrammar grammar = Walks.compile(GrammarSource.detect(lines(text)), TestVocabularies.BYTE_LEVEL,
				SchemaLimits.DEFAULTS);
		assertThat(grammar.accepts(lines(good))).isTrue();
		assertThat(grammar.accepts(lines(bad))).isFalse();
		SplittableRandom random = new SplittableRandom(1);
		for (int walk = 0; walk < 4; walk++) {
			Walks.walk(grammar, 8, random, (whole) -> assertThat(grammar.accepts(whole)).as(whole).isTrue());
			assertThat(grammar.accepts(new String(grammar.sample(random).bytes(), StandardCharsets.UTF_8))).isTrue();
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
			root ::= "a" x¶x ::= "😀" y       ¦ INVALID       ¦ line 2, column 11, in the rule 'x' ¦ 'y' is not defined
			root ::= ("a"¶x ::= "b"           ¦ INVALID       ¦ line 1, column 10, in the rule 'root' ¦ never closed
			root ::= "a                       ¦ INVALID       ¦ line 1, column 10 ¦ never closed
			root ::= [z-a]                    ¦ INVALID       ¦ line 1, column 11 ¦ out of order
			root ::= "a"¶root ::= "b"         ¦ INVALID       ¦ line 2, column 1  ¦ defined already, at line 1
			top ::= "a"                       ¦ INVALID       ¦ line 1, column 1  ¦ no rule named 'root'
			root ::= <nothing>                ¦ INVALID       ¦ line 1, column 10 ¦ has no token '<nothing>'
			root ::= "a" | x¶x ::= "(" x ")"  ¦ UNSATISFIABLE ¦ line 2, column 1, in the rule 'x' ¦ derives nothing
			root ::= "a"{2000000}             ¦ TOO_COMPLEX   ¦ line 1, column 14 ¦ at most 1000000
			start: A¶A: "a" A?                ¦ INVALID       ¦ line 2, column 8, in the rule 'A' ¦ cannot be recursive
			start: /(a/                       ¦ INVALID       ¦ line 1, column 8  ¦ malformed
			start: /a(?=b)/                   ¦ UNSUPPORTED   ¦ line 1, column 8, in the rule 'start' ¦ lookaround
			start: /a*?/                      ¦ UNSUPPORTED   ¦ line 1, column 8  ¦ lazy
			start: list{A}                    ¦ UNSUPPORTED   ¦ line 1, column 12 ¦ template
			%declare A¶start: A               ¦ UNSUPPORTED   ¦ line 1, column 1  ¦ %declare
			%import python.NAME¶start: NAME   ¦ UNSUPPORTED   ¦ line 1, column 1  ¦ anywhere but common
			start: %json {"type": "text"}     ¦ INVALID       ¦ line 1, column 8  ¦ type
			start: %json {"pattern": "(a+)\\\\1"} ¦ UNSUPPORTED ¦ line 1, column 8 ¦ cannot be enforced inside %json
			""")
	void aRefusalGivesThePlaceAndTheCause(String text, GrammarException.Kind kind, String place, String cause) {
		assertThatExceptionOfType(GrammarException.class).isThrownBy(() -> Walks.compile(lines(text)))
			.withMessageContainingAll(place, cause)
			.matches((ex) -> ex.kind() == kind);
	}

	private static String lines(String cell) {
		return cell.replace('¶', '\n');
	}

	@Test
	void aTokenIsMatchedAsItselfAndNotByItsText() {
		ContextFreeGrammar grammar = Walks.compile("root ::= <control> !<[0,100]>* <[100]> \"z\"");
		CfgMatcher matcher = grammar.newMatcher();
		assertThat(Walks.checkedMask(matcher::copy, grammar.index(), "start")).containsExactly(0);
		assertThat(IntStream.of(0, 200, 50, 100).allMatch(matcher::advance)).isTrue();
		assertThat(matcher.forcedBytes()).asString().isEqualTo("z");
		Walks.walk(grammar, 10, new SplittableRandom(1), (text) -> assertThat(text).endsWith("z"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "start: start \"+\" start | \"1\"", "start: start \"+\" \"1\" | \"1\"",
			"start: \"1\" \"+\" start | \"1\"", "start: e\ne: e \"+\" t | t\nt: t \"*\" /[0-9]+/ | /[0-9]+/" })
	void theWorkForATokenDoesNotGrowWithTheText(String text) {
		CfgMatcher matcher = Walks.compile(text).newMatcher();
		for (int i = 0; i < 200_000; i++) {
			assertThat(matcher.advance(Bytes.of((i % 2 == 0) ? '1' : '+'))).isTrue();
		}
		assertThat(matcher.ending().bytes()).hasSize(1);
	}

	@Test
	void aTextWithTooManyReadingsIsRefusedAndTheMatcherStaysPut() {
		CfgMatcher matcher = Walks.compile("root ::= root root root \"b\" | \"a\" root root | \"a\" | \"\"")
			.newMatcher();
		assertThatExceptionOfType(GrammarException.class)
			.isThrownBy(() -> IntStream.range(0, 100_000).forEach((_) -> matcher.advance(Bytes.of('a'))))
			.withMessageContaining("too complex");
		assertThat(matcher.canEnd()).isTrue();
	}

	@Test
	void deepNestingAndEndlessWorkAreRefused() {
		assertThatExceptionOfType(GrammarException.class)
			.isThrownBy(() -> Walks.compile("root ::= " + "(".repeat(100_000)))
			.withMessageContaining("max-depth");
		assertThatExceptionOfType(GrammarException.class)
			.isThrownBy(() -> Walks.compile("start: " + "\"a\"~0..1000000 ".repeat(100)))
			.withMessageContaining("max-work");
		assertThatExceptionOfType(GrammarException.class).isThrownBy(() -> Walks.compile("start: /[ab]*a[ab]{40}/"))
			.withMessageContaining("too large an automaton");
	}

	@Test
	void aTextInAStringIsFollowedThroughItsEscapes() {
		TokenIndex index = TestVocabularies.BYTE_LEVEL;
		Grammar around = Grammar.compile(SchemaDocument.parse("""
				{"type": "object", "required": ["a"], "properties": {"a": {"type": "string"}}}""",
				SchemaLimits.DEFAULTS), GrammarOptions.DEFAULTS, index);
		ContextFreeGrammar grammar = Walks.compile(
				GrammarSource.detect("root ::= (\"\\\"\" [a-cé\\\\]+ \"\\\"\" [\\n\\x01,])+"), index,
				SchemaLimits.DEFAULTS);
		SplittableRandom random = new SplittableRandom(1);
		for (int walk = 0; walk < 20; walk++) {
			QuotedTextMatcher matcher = new QuotedTextMatcher(around.newMatcher(), grammar.newMatcher());
			byte[] json = ((walk < 3) ? "" : "{\"a\":").getBytes(StandardCharsets.UTF_8);
			matcher.advance(json);
			for (int step = 0; step < 20 && !matcher.canEnd(); step++) {
				String whole = new String(Bytes.concat(json, matcher.ending().bytes()), StandardCharsets.UTF_8);
				assertThat(grammar.accepts(JsonMapper.shared().readTree(whole).get("a").stringValue())).as(whole)
					.isTrue();
				int[] tokens = Walks.checkedMask(matcher::copy, index, whole);
				int token = tokens[random.nextInt(tokens.length)];
				matcher.advance(token);
				json = Bytes.concat(json, index.vocabulary().bytes(token));
			}
		}
	}

}
