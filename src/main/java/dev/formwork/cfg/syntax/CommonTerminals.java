package dev.formwork.cfg.syntax;

import java.util.Map;
import java.util.TreeMap;

import static java.util.Map.entry;

/** The terminals that Lark's {@code %import common} offers. */
final class CommonTerminals {

	private static final String INT = "[0-9]+";

	private static final String EXPONENT = "[eE][+-]?" + INT;

	private static final String DECIMAL = "(" + INT + "\\.[0-9]*|\\." + INT + ")";

	private static final String FLOAT = "(" + INT + EXPONENT + "|" + DECIMAL + "(" + EXPONENT + ")?)";

	private static final String NUMBER = "(" + FLOAT + "|" + INT + ")";

	static final Map<String, String> PATTERNS = new TreeMap<>(
			Map.ofEntries(entry("DIGIT", "[0-9]"), entry("HEXDIGIT", "[0-9A-Fa-f]"), entry("INT", INT),
					entry("SIGNED_INT", "[+-]?" + INT), entry("DECIMAL", DECIMAL), entry("_EXP", EXPONENT),
					entry("FLOAT", FLOAT), entry("SIGNED_FLOAT", "[+-]?" + FLOAT), entry("NUMBER", NUMBER),
					entry("SIGNED_NUMBER", "[+-]?" + NUMBER), entry("ESCAPED_STRING", "\"([^\"\\\\\\n]|\\\\.)*\""),
					entry("LCASE_LETTER", "[a-z]"), entry("UCASE_LETTER", "[A-Z]"), entry("LETTER", "[A-Za-z]"),
					entry("WORD", "[A-Za-z]+"), entry("CNAME", "[A-Za-z_][A-Za-z0-9_]*"), entry("WS_INLINE", "[ \\t]+"),
					entry("WS", "[ \\t\\f\\r\\n]+"), entry("CR", "\\r"), entry("LF", "\\n"),
					entry("NEWLINE", "(\\r?\\n)+"), entry("SH_COMMENT", "#.*"), entry("CPP_COMMENT", "//.*"),
					entry("C_COMMENT", "/\\*([^*]|\\*+[^*/])*\\*+/"), entry("SQL_COMMENT", "--.*")));

	private CommonTerminals() {
	}

}
