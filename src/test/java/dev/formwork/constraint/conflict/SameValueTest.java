package dev.formwork.constraint.conflict;

import java.nio.charset.StandardCharsets;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static dev.formwork.testing.Request.json;
import static org.assertj.core.api.Assertions.assertThat;

class SameValueTest {

	private static boolean isSame(String wanted, String written) {
		WantedValueReader reader = new WantedValueReader((wanted + "}").getBytes(StandardCharsets.UTF_8));
		return SameValue.test(reader.readValue(false), json(written));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			7.00                   | 7
			2.5e3                  | 2500
			"$1,250.50"            | 1250.5
			"7,5 h"                | 7.5
			"1 000"                | 1000
			"40%"                  | 0.4
			"2 million"            | 2000000
			"Three"                | 3
			+15                    | 15
			'red'                  | "red"
			"caf\\u00e9"           | "café"
			"(555) 010-0142"       | "5550100142"
			"eur"                  | "EUR"
			"25.12.2023"           | "2023-12-25"
			"9 Nov 89"             | "1989-11-09"
			"7:45 pm"              | "19:45:00Z"
			"2024-05-01 09:30"     | "2024-05-01T09:30:00Z"
			"2024-05-01T00:00:00"  | "2024-05-01"
			None                   | null
			"no"                   | false
			null                   | []
			""")
	void spellingsOfOneValueAreTheSame(String wanted, String written) {
		assertThat(isSame(wanted, written)).isTrue();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			7.5                    | 75
			1.250                  | 1250
			1,250                  | 1
			-5                     | 5
			1/2                    | 1
			"unknown"              | 0
			null                   | "null"
			"-5"                   | "5"
			"1.5"                  | "15"
			"José"                 | "Jose"
			"C++"                  | "C"
			"a"                    | "a,"
			"12 Main Street"       | "12"
			"25.12.2023"           | "2512-12-23"
			"7:45 pm"              | "07:45:00Z"
			"14:30"                | "14:30:00+01:00"
			"2024-05-01T09:30:00"  | "2024-05-01"
			"no"                   | true
			null                   | ["made up"]
			""")
	void otherValuesAreNot(String wanted, String written) {
		assertThat(isSame(wanted, written)).isFalse();
	}

}
