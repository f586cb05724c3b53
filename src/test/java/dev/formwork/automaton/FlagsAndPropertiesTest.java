package dev.formwork.automaton;

import java.util.regex.PatternSyntaxException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** ECMA-262's flag groups and Unicode properties. A pilcrow stands for a newline. */
class FlagsAndPropertiesTest {

	private static Language compile(String pattern) {
		return Patterns.compile(pattern, new WorkBudget(Long.MAX_VALUE));
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', textBlock = """
			^(?i:on|off)$                 ; oFF    ; dim
			^(?i:a)b$                     ; Ab     ; AB
			^(?i:a(?-i:b)c)$              ; AbC    ; ABC
			^(?i:[a-c]+)$                 ; aBC    ; D
			^(?i:[^a])$                   ; b      ; A
			^(?i:k)$                      ; \u212a ; x
			^(?i:σ+)$                     ; Σςσ    ; s
			^(?i:ß)$                      ; ẞ      ; ss
			^(?i:i)$                      ; I      ; İ
			^(?i:\\W)$                    ; -      ; s
			^(?i:\\w\\b)                  ; ſ      ; aſ
			^(?i:\\p{Lu})$                ; é      ; 1
			^(?i:\\u{10400})$             ; 𐐨      ; a
			^(?s:a.b).$                   ; a¶bc   ; a¶b¶
			^(?s:.(?-s:.))$               ; ¶a     ; ¶¶
			(?m:^b$)                      ; a¶b¶c  ; ab¶c
			(?m:^a)$                      ; x¶a    ; a¶x
			^(?is-m:A.$)                  ; a¶     ; a¶¶
			^\\p{Regional_Indicator}{2}$  ; 🇳🇴     ; NO
			^\\p{scx=Hira}$               ; ー     ; ア
			^\\p{Script_Extensions=Latin}$; a      ; α
			^\\p{sc=Zyyy}$                ; ー     ; あ
			^\\p{gc=LC}\\p{Combining_Mark}; e\u0301 ; ee
			^\\p{Dash}\\p{QMark}\\p{Math}$; -»+    ; -»a
			^\\p{punct}\\p{digit}$        ; !٧     ; +7
			^\\p{ASCII}\\p{Any}$          ; aé     ; éa
			^\\p{Assigned}$               ; a      ; \u0378
			^\\p{Greek}$                  ; α      ; a
			""")
	void bothMatchersReadIt(String pattern, String matching, String other) {
		Patterns.checkSyntax(pattern);
		for (String text : new String[] { matching, other }) {
			String subject = text.replace('¶', '\n');
			assertThat(compile(pattern).contains(subject)).as(text)
				.isEqualTo(text.equals(matching))
				.isEqualTo(new BacktrackingPattern(pattern).foundIn(subject));
		}
	}

	@Test
	void aBackReferenceIgnoresCaseWhereItStands() {
		assertThat(new BacktrackingPattern("^(.+)(?i:\\1)$").foundIn("aÉAé")).isTrue();
		assertThat(new BacktrackingPattern("^(.+)(?i:\\1)$").foundIn("aÉAe")).isFalse();
		assertThat(new BacktrackingPattern("^(?i:(a))\\1$").foundIn("aA")).isFalse();
	}

	@Test
	void everyBinaryPropertyIsKnownByEachOfItsNames() {
		String properties = """
				ASCII,ASCII_Hex_Digit AHex,Alphabetic Alpha,Any,Assigned,Bidi_Control Bidi_C,Bidi_Mirrored Bidi_M,\
				Case_Ignorable CI,Cased,Changes_When_Casefolded CWCF,Changes_When_Casemapped CWCM,\
				Changes_When_Lowercased CWL,Changes_When_NFKC_Casefolded CWKCF,Changes_When_Titlecased CWT,\
				Changes_When_Uppercased CWU,Dash,Default_Ignorable_Code_Point DI,Deprecated Dep,Diacritic Dia,Emoji,\
				Emoji_Component EComp,Emoji_Modifier EMod,Emoji_Modifier_Base EBase,Emoji_Presentation EPres,\
				Extended_Pictographic ExtPict,Extender Ext,Grapheme_Base Gr_Base,Grapheme_Extend Gr_Ext,Hex_Digit Hex,\
				IDS_Binary_Operator IDSB,IDS_Trinary_Operator IDST,ID_Continue IDC,ID_Start IDS,Ideographic Ideo,\
				Join_Control Join_C,Logical_Order_Exception LOE,Lowercase Lower,Math,Noncharacter_Code_Point NChar,\
				Pattern_Syntax Pat_Syn,Pattern_White_Space Pat_WS,Quotation_Mark QMark,Radical,Regional_Indicator RI,\
				Sentence_Terminal STerm,Soft_Dotted SD,Terminal_Punctuation Term,Unified_Ideograph UIdeo,\
				Uppercase Upper,Variation_Selector VS,White_Space space WSpace,XID_Continue XIDC,XID_Start XIDS""";
		for (String property : properties.split(",", -1)) {
			String[] names = property.split(" ", -1);
			CodePointSet set = UnicodeProperties.named(names[0]);
			assertThat(set).as(property).isNotNull();
			assertThat(set.boundaries()).as(property).isNotEmpty();
			assertThat(names).allMatch((name) -> set.equals(UnicodeProperties.named(name)));
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', textBlock = """
			\\p{Nonsense}   ; no Unicode property Nonsense
			\\p{Alnum}      ; no Unicode property Alnum
			\\p{sc=Jpan}    ; no Unicode property
			\\p{Block=Greek}; no Unicode property
			(a)\\2          ; no group 2
			(?x:a)          ; the flags are i, m and s
			(?ii:a)         ; at most once
			(?i-i:a)        ; at most once
			(?-:a)          ; the flags are
			a(?i)b          ; (?i:…)
			(?>a)           ; an atomic group
			a++             ; a possessive quantifier
			""")
	void whatCannotBeCheckedIsRefusedWithItsCause(String pattern, String cause) {
		assertThatExceptionOfType(PatternSyntaxException.class).isThrownBy(() -> Patterns.checkSyntax(pattern))
			.withMessageContaining(cause);
	}

}
