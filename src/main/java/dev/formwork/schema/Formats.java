package dev.formwork.schema;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

import dev.formwork.automaton.Automata;
import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Language;
import dev.formwork.automaton.Patterns;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.support.Internal;

/**
 * The string formats, written as patterns from the grammars in their RFCs.
 * <p>
 * Some values are <em>doubtful</em>: validators disagree on them, or no automaton of a
 * sensible size decides them. A leap second is one. A format's language includes them, so
 * validation accepts them. But they are never generated, neither as examples of the
 * format nor, under {@code not}, as counterexamples.
 */
public final class Formats {

	private static final String HEX = "[0-9A-Fa-f]";

	private static final String LEAP_YEAR = "(\\d\\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)";

	private static final String DATE = "(\\d{4}-((0[13578]|1[02])-(0[1-9]|[12]\\d|3[01])|(0[469]|11)-(0[1-9]|[12]\\d|30)"
			+ "|02-(0[1-9]|1\\d|2[0-8]))|" + LEAP_YEAR + "-02-29)";

	private static final String HOUR_MINUTE = "([01]\\d|2[0-3]):[0-5]\\d";

	private static final String TIME = HOUR_MINUTE + ":([0-5]\\d|60)(\\.\\d+)?([Zz]|[+-]" + HOUR_MINUTE + ")";

	private static final String LEAP_SECOND = "\\d\\d:\\d\\d:60";

	private static final String DURATION_TIME = "T(\\d+H(\\d+M(\\d+S)?)?|\\d+M(\\d+S)?|\\d+S)";

	private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

	private static final String IPV4 = OCTET + "(\\." + OCTET + "){3}";

	private static final String IPV6 = ipv6();

	private static final String LABEL = "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?";

	private static final String HOSTNAME = LABEL + "(\\." + LABEL + ")*";

	private static final String PUNYCODE_LABEL = "(^|[.@])[Xx][Nn]--";

	private static final String ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";

	private static final String ESCAPED_OCTET = "%" + HEX + HEX;

	private static final String UCS = "\\u00A0-\\uD7FF\\uF900-\\uFDCF\\uFDF0-\\uFFEF" + planes(1, 13)
			+ "\\u{E1000}-\\u{EFFFD}";

	private static final String PRIVATE_USE = "\\uE000-\\uF8FF" + planes(15, 16);

	private static final String POINTER = "(/([^~/]|~[01])*)*";

	private static final String TEMPLATE_VARIABLE = "(\\w|" + ESCAPED_OCTET + ")(\\.?(\\w|" + ESCAPED_OCTET
			+ "))*(:[1-9]\\d{0,3}|\\*)?";

	private static final String NONE = "[]";

	private static final int MAX_HOSTNAME = 253;

	private static final Map<String, Definition> DEFINITIONS = Map.ofEntries(define("date", DATE, "^0000"),
			define("time", TIME, LEAP_SECOND),
			define("date-time", DATE + "[Tt]" + TIME, "^0000|T" + LEAP_SECOND + "|t" + LEAP_SECOND),
			define("duration",
					"P((\\d+D|\\d+M(\\d+D)?|\\d+Y(\\d+M(\\d+D)?)?)(" + DURATION_TIME + ")?|" + DURATION_TIME
							+ "|\\d+W)",
					NONE),
			define("email",
					"(" + ATOM + "(\\." + ATOM + ")*|\"([ !#-\\[\\]-~]|\\\\[ -~])*\")@(" + HOSTNAME + "|\\[(" + IPV4
							+ "|IPv6:" + IPV6 + ")\\])",
					NONE),
			define("hostname", HOSTNAME, PUNYCODE_LABEL), define("ipv4", IPV4, NONE), define("ipv6", IPV6, NONE),
			define("uuid", HEX + "{8}(-" + HEX + "{4}){3}-" + HEX + "{12}", NONE),
			define("uri", uri("", "", false), NONE), define("uri-reference", uri("", "", true), NONE),
			define("iri", uri(UCS, PRIVATE_USE, false), NONE),
			define("iri-reference", uri(UCS, PRIVATE_USE, true), NONE),
			define("uri-template",
					"([!#$&-;=?-\\[\\]_a-z~" + UCS + PRIVATE_USE + "]|" + ESCAPED_OCTET + "|\\{[+#./;?&=,!@|]?"
							+ TEMPLATE_VARIABLE + "(," + TEMPLATE_VARIABLE + ")*\\})*",
					"'|\\{[=,!@|]"),
			define("json-pointer", POINTER, NONE),
			define("relative-json-pointer", "(0|[1-9]\\d*)(#|" + POINTER + ")", NONE));

	private static final Set<String> NOT_REGULAR = Set.of("regex", "idn-email", "idn-hostname");

	private static final Map<String, StringShape> SHAPES = new ConcurrentHashMap<>();

	private Formats() {
	}

	/** Compiles every format now, so that no request waits for one. */
	public static void compileAll() {
		DEFINITIONS.keySet().forEach(Formats::shapeOf);
	}

	/**
	 * Whether a text has a format that is enforced, counting doubtful values as having
	 * it.
	 */
	public static boolean matches(String name, String text) {
		return shapeOf(name).language().contains(text);
	}

	/** The formats that are enforced or validated, in alphabetical order. */
	@Internal
	public static List<String> names() {
		return Stream.concat(DEFINITIONS.keySet().stream(), NOT_REGULAR.stream()).sorted().toList();
	}

	/**
	 * Whether some strings match a pattern and provably none of them has a format, at the
	 * cost of the current budget.
	 */
	@Internal
	public static boolean contradicts(String name, String pattern) {
		if (!DEFINITIONS.containsKey(name)) {
			return false;
		}
		try {
			Language matching = Patterns.compile(pattern, WorkBudget.current());
			return !matching.isEmpty() && matching.and(shapeOf(name).language(), WorkBudget.current()).isEmpty();
		}
		catch (BeyondReachException | PatternSyntaxException undecided) {
			return false;
		}
	}

	static boolean isDefined(String name) {
		return DEFINITIONS.containsKey(name) || NOT_REGULAR.contains(name);
	}

	static StringShape shapeOf(String name) {
		Definition definition = DEFINITIONS.get(name);
		if (definition == null) {
			throw new BeyondReachException("the format " + name + " is not a regular language");
		}
		return SHAPES.computeIfAbsent(name, (_) -> {
			WorkBudget unlimited = new WorkBudget(Long.MAX_VALUE);
			Dfa values = Patterns.compile("^(" + definition.values() + ")$", unlimited).dfa();
			Dfa doubtful = Patterns.compile(definition.doubtful(), unlimited).dfa();
			return new StringShape(null, new Language(values, 0, name.equals("hostname") ? MAX_HOSTNAME : Dfa.NEVER),
					Automata.complement(Automata.intersection(values, doubtful, unlimited), unlimited), Set.of());
		});
	}

	private static Map.Entry<String, Definition> define(String name, String values, String doubtful) {
		return Map.entry(name, new Definition(values, doubtful));
	}

	/** RFC 3986, section 3.2.2: one form for each number of groups after the "::". */
	private static String ipv6() {
		String group = HEX + "{1,4}";
		String lastTwo = "(" + group + ":" + group + "|" + IPV4 + ")";
		StringBuilder forms = new StringBuilder("((" + group + ":){6}" + lastTwo);
		for (int after = 0; after <= 7; after++) {
			forms.append('|').append((after == 7) ? "" : "((" + group + ":){0," + (6 - after) + "}" + group + ")?");
			forms.append("::");
			forms.append((after == 0) ? "" : (after == 1) ? group : "(" + group + ":){" + (after - 2) + "}" + lastTwo);
		}
		return forms.append(')').toString();
	}

	/** RFC 3986, or with more characters RFC 3987. */
	private static String uri(String letters, String queryLetters, boolean mayBeRelative) {
		String plain = "A-Za-z0-9\\-._~!$&'()*+,;=" + letters;
		String host = "(\\[(" + IPV6 + "|[vV]" + HEX + "+\\.[A-Za-z0-9\\-._~!$&'()*+,;=:]+)\\]|" + oneOf(plain) + "*)";
		String segments = "(/" + oneOf(plain + ":@") + "*)*";
		String rootless = oneOf(plain + ":@") + "+" + segments;
		String anyPath = "//(" + oneOf(plain + ":") + "*@)?" + host + "(:\\d*)?" + segments + "|/(" + rootless + ")?|";
		String absolute = "[A-Za-z][A-Za-z0-9+.-]*:(" + anyPath + "|" + rootless + ")";
		String relative = anyPath + "|" + oneOf(plain + "@") + "+" + segments;
		return "(" + absolute + (mayBeRelative ? "|" + relative : "") + ")(\\?" + oneOf(plain + ":@/?" + queryLetters)
				+ "*)?(#" + oneOf(plain + ":@/?") + "*)?";
	}

	private static String oneOf(String characters) {
		return "([" + characters + "]|" + ESCAPED_OCTET + ")";
	}

	private static String planes(int first, int last) {
		StringBuilder ranges = new StringBuilder();
		for (int plane = first; plane <= last; plane++) {
			ranges.append("\\u{%X0000}-\\u{%XFFFD}".formatted(plane, plane));
		}
		return ranges.toString();
	}

	/**
	 * @param doubtful a pattern that is found in the doubtful values
	 */
	private record Definition(String values, String doubtful) {
	}

}
