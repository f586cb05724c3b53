package dev.formwork.grammar;

import java.util.Random;
import java.util.stream.Stream;

import dev.formwork.constraint.DocumentValidator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class FormatTest {

	@ParameterizedTest
	@ValueSource(strings = { "date", "time", "date-time", "duration", "hostname", "ipv4", "ipv6", "uuid" })
	void theValidatorAcceptsWhatIsGenerated(String format) {
		String schema = "{`type`:`string`,`format`:`" + format + "`}";
		Grammar grammar = Grammars.compile(schema);
		DocumentValidator validator = new DocumentValidator(Grammars.document(schema));
		Random random = new Random(1);
		assertThat(Stream.generate(() -> Grammars.sample(grammar, random, random.nextInt(150)))
			.limit(Integer.getInteger("format.samples", 300))
			.filter((sample) -> validator.check(sample).isPresent())
			.sorted((a, b) -> a.length() - b.length())
			.limit(12)
			.toList()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource({ "email, ada@lovelace.engine", "json-pointer, /a#b", "uri, a:#b" })
	void theValidatorFollowsTheRfcWhereItsLibraryDoesNot(String format, String text) {
		DocumentValidator validator = new DocumentValidator(Grammars.document("{`format`:`" + format + "`}"));
		assertThat(validator.check("\"" + text + "\"")).isEmpty();
		assertThat(validator.check("\"~ " + text + "\"")).isPresent();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			date          | 2024-02-29 2000-02-29 1999-12-31           | 2023-02-29 1900-02-29 2024-04-31 2024-1-01
			time          | 23:59:59Z 08:30:06.25-08:00                | 24:00:00Z 12:00:00 22:59:60Z
			date-time     | 1963-06-19T08:30:06.2Z 1963-06-19t08:30:06z | 1963-06-19 1990-02-31T15:59:59Z
			duration      | P4DT12H30M5S P2W PT0S P1Y2M                | P PT1D P1Y2W P1 PT
			email         | a.b+c@example.org x@[127.0.0.1]            | a..b@example.org @example.org a@ a@b_c.org
			hostname      | www.example.com 1host a--b.com             | -a.com a-.com a_b a..b example.
			ipv4          | 0.0.0.0 255.255.255.255                    | 256.1.1.1 01.1.1.1 1.1.1
			ipv6          | :: ::1 1:2:3:4:5:6:7:8 1::d6:192.168.0.1   | 1::2::3 12345:: 1:2:3:4:5:6:7 fe80::a%eth1
			uuid          | 2eb8aa08-AA98-11ea-B4Aa-73B441D16380       | 2eb8aa08aa9811eab4aa73b441d16380
			uri           | https://u@a.b:80/c%20d?e=f#g urn:a:b http://[::1]/ | /relative //a.b http://a/%2 http://é
			uri-reference | /a ../b?c #d                               | a%2 :a é
			iri           | http://é.example/雪?q=😀                   | /é http://a/%
			uri-template  | /a/{b}{?c,d:3}{/e*}                        | /a/{b {} {a:0}
			json-pointer  | /a~1b/0 /                                  | a /~2
			""")
	void formatsAreExact(String format, String valid, String invalid) {
		Grammar grammar = Grammars.compile("{`format`:`" + format + "`}");
		assertThat(valid.split(" ")).allMatch((text) -> Grammars.accepts(grammar, "\"" + text + "\""));
		assertThat(invalid.split(" ")).noneMatch((text) -> Grammars.accepts(grammar, "\"" + text + "\""));
	}

	@ParameterizedTest
	@CsvSource({ "time, 23:59:60Z", "hostname, xn--4gbwdl.example", "date, 0000-01-01" })
	void aDoubtfulValueIsNeitherAnExampleNorACounterexample(String format, String text) {
		assertThat(Grammars.accepts(Grammars.compile("{`format`:`" + format + "`}"), "\"" + text + "\"")).isFalse();
		assertThat(Grammars.accepts(Grammars.compile("{`not`:{`format`:`" + format + "`}}"), "\"" + text + "\""))
			.isFalse();
	}

	@ParameterizedTest
	@CsvSource({ "253, true", "254, false" })
	void aHostnameHasAtMost253Characters(int length, boolean accepted) {
		String name = ("a".repeat(49) + ".").repeat(5) + "b".repeat(length - 250);
		assertThat(Grammars.accepts(Grammars.compile("{`format`:`hostname`}"), "\"" + name + "\"")).isEqualTo(accepted);
	}

}
