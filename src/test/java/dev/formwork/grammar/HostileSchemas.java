package dev.formwork.grammar;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Schemas within the limits on size and depth that are out to take all the time or memory
 * there is. A backtick stands for a quote.
 */
final class HostileSchemas {

	static final Map<String, Supplier<String>> BY_NAME = new LinkedHashMap<>();

	static {
		add("long pointers", () -> ("{`properties`:{`" + "k".repeat(40_000) + "`:").repeat(25) + "{`allOf`:["
				+ each(300_000, (_) -> "{}") + "]}" + "}}".repeat(25));
		add("many parts", () -> "{`prefixItems`:[" + each(510_000, (_) -> "{}") + "]}");
		add("large constant", () -> "{`const`:[" + each(340_000, (_) -> "[0]") + "]}");
		add("deep constant", () -> "{`const`:" + "[0,".repeat(250) + each(400_000, (_) -> "1") + "]".repeat(250) + "}");
		add("dot segments", () -> "{`$ref`:`" + "a/".repeat(400_000) + "../".repeat(400_000) + "`}");
		add("long base", () -> "{`$id`:`http://a/" + "b".repeat(900_000) + "/`,`$defs`:{"
				+ each(30_000, "`d%1$d`:{`$id`:`%1$d`}"::formatted) + "},`$ref`:`1`}");
		add("dynamic scopes",
				() -> "{`$ref`:`r0`,`$defs`:{" + each(24,
						(i) -> """
								`r%1$d`:{`$id`:`r%1$d`,`$dynamicAnchor`:`a%1$d`,`items`:{`$dynamicRef`:`#a%1$d`},`prefixItems`:[%2$s]}"""
							.formatted(i, each(24, "{`$ref`:`r%d`}"::formatted)))
						+ "}}");
		add("many Unicode classes", () -> "{`pattern`:`" + "\\\\P{L}".repeat(340_000) + "`}");
		add("many caseless classes", () -> "{`pattern`:`(?i)" + "[^\\\\W]\\\\p{Lu}".repeat(100_000) + "`}");
		add("flags on many alternatives", () -> "{`pattern`:`" + "(?i)".repeat(200_000) + "|".repeat(900_000) + "`}");
		add("many POSIX classes", () -> "{`pattern`:`(?i)[" + "[:^ascii:]".repeat(190_000) + "]`}");
		add("nested atomic groups", () -> "{`pattern`:`" + "(?>a|".repeat(90) + "b" + ")c".repeat(90) + "`}");
		add("many formats against patterns", () -> "{`properties`:{"
				+ each(5000, "`p%1$d`:{`format`:`iri`,`pattern`:`%1$d.{6}$`}"::formatted) + "}}");
		add("references into moved parts",
				() -> "{`prefixItems`:[" + each(600, (_) -> "{`$ref`:`#/items" + "/allOf/0".repeat(100) + "`}")
						+ "],`items`:" + "{`nullable`:true,`allOf`:[".repeat(100) + "{}" + "]}".repeat(100) + "}");
		add("flags behind a chain of references",
				() -> "{`properties`:{" + each(20_000, "`%d`:{`$ref`:`#/$defs/0`}"::formatted) + "},`$defs`:{"
						+ each(20_000, (i) -> "`%d`:{`$ref`:`#/$defs/%d`}".formatted(i, i + 1))
						+ ",`20000`:{`required`:true}}}");
		add("many boundaries", () -> "{`pattern`:`" + "\\\\b".repeat(690_000) + "`}");
		add("many large automata",
				() -> "{`properties`:{" + each(2000, "`p%1$d`:{`pattern`:`%1$da.{13}$`}"::formatted) + "}}");
		add("nested lookaheads", () -> "{`pattern`:`" + "(?!.*a|".repeat(90) + "b" + ").".repeat(90) + "`}");
		add("irregular lengths",
				() -> "{`properties`:{" + each(2000,
						"`p%1$d`:{`minLength`:99,`pattern`:`^%1$d(a(.{97})*|b(.{101})*|c(.{103})*)$`}"::formatted)
						+ "}}");
		add("overlapping key patterns",
				() -> "{`patternProperties`:{" + each(20_000, "`%1$d`:{`maximum`:%1$d}"::formatted) + "}}");
		add("wide object in many cases", () -> "{`properties`:{" + each(40_000, "`p%d`:{}"::formatted) + "},`anyOf`:["
				+ each(1400, "{`required`:[`q%d`]}"::formatted) + "]}");
		add("wide object in exclusive cases", () -> "{`type`:`object`,`required`:[" + each(40_000, "`p%d`"::formatted)
				+ "],`oneOf`:[" + each(1400, "{`required`:[`q%d`]}"::formatted) + "]}");
		add("large enum in many cases", () -> "{`enum`:[" + each(100_000, "`w%d`"::formatted) + "],`oneOf`:["
				+ each(20_000, "{`not`:{`const`:`w%d`}}"::formatted) + "]}");
		add("large enum many times", () -> "{`$defs`:{`e`:{`enum`:[" + each(100_000, "%d"::formatted)
				+ "]}},`properties`:{" + each(20_000, "`p%1$d`:{`$ref`:`#/$defs/e`,`minimum`:%1$d}"::formatted) + "}}");
		add("union of one large enum", () -> "{`$defs`:{`e`:{`enum`:[" + each(100_000, "`%d`"::formatted)
				+ "]}},`anyOf`:[" + each(50_000, (_) -> "{`$ref`:`#/$defs/e`}") + "]}");
		add("product of unions",
				() -> "{`type`:`string`,`allOf`:[{`anyOf`:[" + each(40_000, "{`maxLength`:%d}"::formatted)
						+ "]},{`anyOf`:[" + each(40_000, (i) -> "{`minLength`:" + (50_000 + i) + "}") + "]}]}");
		add("branches of one hash",
				() -> "{`anyOf`:[" + each(30_000, (i) -> "{`required`:[`" + ofOneHash(i) + "`]}") + "]}");
		add("items of one hash", () -> "{`const`:[" + each(50_000, (i) -> "[`" + ofOneHash(i) + "`]") + "]}");
		add("keys of one hash", () -> "{`properties`:{" + each(50_000, (i) -> "`" + ofOneHash(i) + "`:{}") + "}}");
		add("numbers of one hash", () -> "{`enum`:[" + each(60_000, "1.00000000000000000000%06d1"::formatted) + "]}");
		add("growing multiple", () -> "{`type`:`number`,`minimum`:1,`allOf`:["
				+ each(4500, (i) -> "{`multipleOf`:" + "7".repeat(390) + i + "1}") + "]}");
		add("many barred steps", () -> "{`type`:`integer`,`minimum`:2,`not`:{`anyOf`:["
				+ each(20_000, (i) -> "{`multipleOf`:" + (i + 2) + "}") + "]}}");
		add("failing tuple", () -> "{`not`:{`prefixItems`:[" + each(100_000, (_) -> "{`type`:`null`}") + "]}}");
		add("subsets of a recursion", () -> "{`$ref`:`#/$defs/0`,`$defs`:{`0`:{`properties`:{`a`:{`allOf`:"
				+ "[{`$ref`:`#/$defs/0`},{`$ref`:`#/$defs/1`}]},`b`:{`$ref`:`#/$defs/0`}}}," + each(40, (i) -> """
						`%d`:{`properties`:{`a`:{`$ref`:`#/$defs/%2$d`},`b`:{`$ref`:`#/$defs/%2$d`}}}"""
					.formatted(i + 1, i + 2))
				+ ",`41`:{}}}");
		add("fan-out", () -> fanOut("allOf", "{`type`:`integer`}", ""));
		add("fan-out under unevaluated",
				() -> fanOut("allOf", "{`properties`:{`a`:{}}}", "`type`:`object`,`unevaluatedProperties`:false,"));
		add("many implications",
				() -> "{`dependentRequired`:{" + each(80_000, (i) -> "`p%d`:[`p%d`]".formatted(i, i + 1)) + "}}");
		add("many quota tables", () -> "{`properties`:{"
				+ each(20_000, "`p%1$d`:{`contains`:{`const`:%1$d},`minContains`:300}"::formatted) + "}}");
		add("long shortest document", () -> "{`type`:`array`,`minItems`:2000000}");
		add("many placeholders under a long key",
				() -> "{`type`:`object`,`required`:[`%1$s`],`properties`:{`%1$s`:".formatted("k".repeat(40_000))
						+ "{`type`:`array`,`minItems`:1000000}}}");
		add("many required keys", () -> "{`type`:`object`,`required`:[" + each(150_000, "`p%d`"::formatted) + "]}");
		add("many optional keys needed", () -> "{`type`:`object`,`minProperties`:20000,`properties`:{"
				+ each(40_000, "`p%d`:{}"::formatted) + "}}");
		add("many unique items",
				() -> "{`type`:`array`,`uniqueItems`:true,`minItems`:50000,`items`:{`type`:`integer`}}");
		add("nested unique items",
				() -> "{`type`:`array`,`uniqueItems`:true,`minItems`:3,`maxItems`:4,`items`:".repeat(8)
						+ "{`enum`:[1,2,3]}" + "}".repeat(8));
		add("long barred word", () -> "{`type`:`string`,`pattern`:`^a+$`,`minLength`:900000,`not`:{`const`:`"
				+ "a".repeat(900_000) + "`}}");
	}

	private HostileSchemas() {
	}

	private static void add(String name, Supplier<String> schema) {
		BY_NAME.put(name, schema);
	}

	/** Reaches the leaf in 2 to the power of 60 ways. */
	private static String fanOut(String combinator, String leaf, String rootKeywords) {
		return "{" + rootKeywords + "`$ref`:`#/$defs/0`,`$defs`:{" + each(60,
				(i) -> "`%d`:{`%s`:[{`$ref`:`#/$defs/%3$d`},{`$ref`:`#/$defs/%3$d`}]}".formatted(i, combinator, i + 1))
				+ ",`60`:" + leaf + "}}";
	}

	private static String ofOneHash(int number) {
		return Integer.toBinaryString(1 << 16 | number).substring(1).replace("0", "Aa").replace("1", "BB");
	}

	static String each(int count, IntFunction<String> item) {
		return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
	}

}
