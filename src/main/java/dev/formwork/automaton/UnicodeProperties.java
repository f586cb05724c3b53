package dev.formwork.automaton;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UCharacterCategory;
import com.ibm.icu.lang.UProperty;
import com.ibm.icu.text.UnicodeSet;
import org.jspecify.annotations.Nullable;

/**
 * The sets that <code>\p{...}</code> names in ECMA-262, from ICU's Unicode tables.
 * <p>
 * ICU knows more names and matches them loosely. Those are not offered, because other
 * dialects give them other meanings: Java's {@code Punct} and {@code Alnum} are ASCII.
 * Only a script may be named loosely, or without {@code Script=}.
 */
final class UnicodeProperties {

	/** The short names of the binary properties that ECMA-262 lists. */
	private static final String BINARY = """
			AHex Alpha Bidi_C Bidi_M CI Cased CWCF CWCM CWL CWKCF CWT CWU Dash DI Dep Dia Emoji EComp EMod EBase \
			EPres ExtPict Ext Gr_Base Gr_Ext Hex IDSB IDST IDC IDS Ideo Join_C LOE Lower Math NChar Pat_Syn Pat_WS \
			QMark Radical RI STerm SD Term UIdeo Upper VS WSpace XIDC XIDS""";

	private static final String CATEGORY_GROUPS = "L LC M N P S Z C";

	private static final Map<String, Selection> BY_NAME = new HashMap<>();

	private static final Map<Selection, CodePointSet> SETS = new ConcurrentHashMap<>();

	static {
		for (String name : BINARY.split(" ", -1)) {
			int property = UCharacter.getPropertyEnum(name);
			aliases((choice) -> UCharacter.getPropertyName(property, choice))
				.forEach((alias) -> BY_NAME.put(alias, new Selection(property, 1)));
		}
		for (String group : CATEGORY_GROUPS.split(" ", -1)) {
			defineCategory(UCharacter.getPropertyValueEnum(UProperty.GENERAL_CATEGORY_MASK, group));
		}
		for (int category = 0; category < UCharacterCategory.CHAR_CATEGORY_COUNT; category++) {
			defineCategory(1 << category);
		}
		BY_NAME.put("Any", new Selection(UProperty.GENERAL_CATEGORY_MASK, -1));
		BY_NAME.put("Assigned", new Selection(UProperty.GENERAL_CATEGORY_MASK, ~(1 << UCharacterCategory.UNASSIGNED)));
		BY_NAME.put("ASCII", new Selection(UProperty.BLOCK, UCharacter.UnicodeBlock.BASIC_LATIN_ID));
	}

	private UnicodeProperties() {
	}

	private static void defineCategory(int mask) {
		Selection category = new Selection(UProperty.GENERAL_CATEGORY_MASK, mask);
		for (String alias : aliases((choice) -> UCharacter.getPropertyValueName(category.property(), mask, choice))) {
			List.of("", "gc=", "General_Category=").forEach((prefix) -> BY_NAME.put(prefix + alias, category));
		}
	}

	private static List<String> aliases(IntFunction<String> byChoice) {
		List<String> aliases = new ArrayList<>();
		try {
			while (true) {
				aliases.add(byChoice.apply(aliases.size()));
			}
		}
		catch (IllegalArgumentException pastTheLast) {
			return aliases;
		}
	}

	static @Nullable CodePointSet named(String name) {
		Selection selection = BY_NAME.containsKey(name) ? BY_NAME.get(name) : script(name);
		return (selection == null) ? null : SETS.computeIfAbsent(selection, Selection::members);
	}

	private static @Nullable Selection script(String name) {
		int equals = name.indexOf('=');
		int property = switch (name.substring(0, equals + 1)) {
			case "", "sc=", "Script=" -> UProperty.SCRIPT;
			case "scx=", "Script_Extensions=" -> UProperty.SCRIPT_EXTENSIONS;
			default -> -1;
		};
		try {
			Selection script = new Selection(property,
					UCharacter.getPropertyValueEnum(UProperty.SCRIPT, name.substring(equals + 1)));
			// ICU also has codes that no character belongs to, such as Jpan.
			return (property < 0 || SETS.computeIfAbsent(script, Selection::members).boundaries().length == 0) ? null
					: script;
		}
		catch (IllegalArgumentException unknown) {
			return null;
		}
	}

	/** The characters that have this value of one of ICU's properties. */
	private record Selection(int property, int value) {

		CodePointSet members() {
			List<CodePointSet> ranges = new ArrayList<>();
			for (UnicodeSet.EntryRange range : new UnicodeSet().applyIntPropertyValue(property, value).ranges()) {
				ranges.add(CodePointSet.range(range.codepoint, range.codepointEnd));
			}
			return CodePointSet.union(ranges);
		}

	}

}
