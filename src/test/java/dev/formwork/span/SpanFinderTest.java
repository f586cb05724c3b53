package dev.formwork.span;

import java.util.List;

import dev.formwork.span.SpanFinder.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class SpanFinderTest {

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			Fly to New York.      | New York     | 7
			Fly to New York.      | York.        | 11
			Fly to New York.      | new york     | -1
			Fly to New York.      | New Yor      | -1
			Fly to New York.      | ew York      | -1
			Fly to New York.      | ` New`       | -1
			Fly to New York.      | `New `       | -1
			Fly to New York.      | ``           | -1
			Annabel met Anna's ex | Anna         | 12
			aa a a b              | a a b        | 3
			It costs ($5)         | $5           | 10
			Room 250              | 25           | -1
			в Москве              | Москв        | -1
			cafe\u0301 noir       | cafe         | -1
			cafe\u0301s           | cafe\u0301   | -1
			cafe\u0301 noir       | cafe\u0301   | 0
			我想去北京旅游         | 北京          | 3
			买iPhone手机          | iPhone       | 1
			买iPhone手机          | Phone        | -1
			コーヒー2杯            | 2杯          | 4
			２５０円               | ２５          | -1
			서울에서 만나요         | 서울          | 0
			ไปเชียงใหม่วันนี้         | เชียงใหม่       | 2
			ไปเชียงใหม่วันนี้         | เชียงใหม       | -1
			😀😀Oslo              | Oslo         | 2
			❤\uFE0FOslo           | Oslo         | 2
			""")
	void findsAValueOnlyBetweenWordBoundaries(String text, String value, int start) {
		assertThat(new SpanFinder(List.of(text)).find(value).orElse(null))
			.isEqualTo((start < 0) ? null : new Span(0, start, start + value.codePointCount(0, value.length())));
	}

	@Test
	void prefersTheLatestMessageAndNeverJoinsTwo() {
		SpanFinder finder = new SpanFinder(List.of("Oslo", "", "to Oslo, from Oslo", "Bergen"));
		assertThat(finder.find("Oslo")).contains(new Span(2, 3, 7));
		assertThat(finder.find("Oslo Bergen")).isEmpty();
		assertThat(finder.find("OsloBergen")).isEmpty();
	}

	@Test
	void doesNotFindHalfOfASurrogatePair() {
		assertThat(new SpanFinder(List.of("😀")).find("\ud83d")).isEmpty();
	}

}
