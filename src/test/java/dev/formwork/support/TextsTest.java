package dev.formwork.support;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class TextsTest {

	@ParameterizedTest
	@CsvSource(textBlock = """
			'',     '',    '',    '',       ''
			ab,     ab,    ab,    ab,       ab
			abcd,   ab…,   …cd,   abcd,     ab~
			abcde,  ab…,   …de,   ab…de,    ab~
			a😀,    a😀,   a😀,   a😀,      a~
			😀😁x😂😃, 😀😁…, …😂😃, 😀😁…😂😃, 😀~
			""")
	void keepsTwo(String text, String start, String end, String bothEnds, String chars) {
		assertThat(Texts.keepStart(text, 2)).isEqualTo(start);
		assertThat(Texts.keepEnd(text, 2)).isEqualTo(end);
		assertThat(Texts.keepBothEnds(text, 2)).isEqualTo(bothEnds);
		assertThat(Texts.keepChars(text, 2, "~")).isEqualTo(chars);
	}

}
