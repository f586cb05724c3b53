package dev.formwork.automaton;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;

import org.jspecify.annotations.Nullable;

/** The sets that {@code \p{...}} names, from the JDK's Unicode tables. */
final class UnicodeProperties {

	/** In the order of {@link Character#getType}, which leaves 17 unused. */
	private static final String[] CATEGORIES = """
			Cn Unassigned,Lu Uppercase_Letter,Ll Lowercase_Letter,Lt Titlecase_Letter,Lm Modifier_Letter,\
			Lo Other_Letter,Mn Nonspacing_Mark,Me Enclosing_Mark,Mc Spacing_Mark,Nd Decimal_Number digit,\
			Nl Letter_Number,No Other_Number,Zs Space_Separator,Zl Line_Separator,Zp Paragraph_Separator,\
			Cc Control cntrl,Cf Format,,Co Private_Use,Cs Surrogate,Pd Dash_Punctuation,Ps Open_Punctuation,\
			Pe Close_Punctuation,Pc Connector_Punctuation,Po Other_Punctuation,Sm Math_Symbol,Sc Currency_Symbol,\
			Sk Modifier_Symbol,So Other_Symbol,Pi Initial_Punctuation,Pf Final_Punctuation""".split(",", -1);

	private static final Map<String, IntPredicate> PROPERTIES = new HashMap<>();

	private static final Map<Object, CodePointSet> SETS = new ConcurrentHashMap<>();

	static {
		for (int i = 0; i < CATEGORIES.length; i++) {
			int type = i;
			define(CATEGORIES[i], (c) -> Character.getType(c) == type);
		}
		for (String group : new String[] { "L Letter", "M Mark Combining_Mark", "N Number", "Z Separator", "C Other",
				"P Punctuation punct", "S Symbol" }) {
			define(group, (c) -> CATEGORIES[Character.getType(c)].charAt(0) == group.charAt(0));
		}
		define("LC Cased_Letter", (c) -> Character.getType(c) >= Character.UPPERCASE_LETTER
				&& Character.getType(c) <= Character.TITLECASE_LETTER);
		define("Any", (c) -> true);
		define("ASCII", (c) -> c < 0x80);
		define("Assigned", Character::isDefined);
		define("Alphabetic Alpha", Character::isAlphabetic);
		define("Lowercase Lower", Character::isLowerCase);
		define("Uppercase Upper", Character::isUpperCase);
		define("Ideographic Ideo", Character::isIdeographic);
		define("White_Space space", (c) -> Character.isSpaceChar(c) || (c >= '\t' && c <= '\r') || c == 0x85);
		define("ASCII_Hex_Digit AHex", (c) -> c < 0x80 && Character.digit(c, 16) >= 0);
		define("ID_Start IDS", Character::isUnicodeIdentifierStart);
		define("ID_Continue IDC", (c) -> Character.isUnicodeIdentifierPart(c) && !Character.isIdentifierIgnorable(c));
		define("Emoji", Character::isEmoji);
		define("Emoji_Presentation EPres", Character::isEmojiPresentation);
		define("Emoji_Modifier EMod", Character::isEmojiModifier);
		define("Emoji_Modifier_Base EBase", Character::isEmojiModifierBase);
		define("Emoji_Component EComp", Character::isEmojiComponent);
		define("Extended_Pictographic ExtPict", Character::isExtendedPictographic);
	}

	private UnicodeProperties() {
	}

	private static void define(String names, IntPredicate member) {
		for (String name : names.split(" ", -1)) {
			if (!name.isEmpty()) {
				PROPERTIES.put(name, member);
			}
		}
	}

	static @Nullable CodePointSet named(String name) {
		IntPredicate property = PROPERTIES.get(name.replaceFirst("^(General_Category|gc)=", ""));
		if (property != null) {
			return SETS.computeIfAbsent(property, (_) -> CodePointSet.matching(property));
		}
		try {
			Character.UnicodeScript script = Character.UnicodeScript
				.forName(name.replaceFirst("^(Script|sc)=", "").toUpperCase(Locale.ROOT));
			return SETS.computeIfAbsent(script,
					(_) -> CodePointSet.matching((c) -> Character.UnicodeScript.of(c) == script));
		}
		catch (IllegalArgumentException unknown) {
			return null;
		}
	}

}
