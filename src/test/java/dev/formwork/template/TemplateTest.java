package dev.formwork.template;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.InstalledTools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** The expected outputs are those of transformers, from {@code record_templates.py}. */
class TemplateTest {

	private static final Path RESOURCES = Path.of("src/test/resources/template");

	private static final LocalDateTime NOW = LocalDateTime.parse("2025-03-04T15:06:07");

	private static final Map<String, Object> VARIABLES = JsonMapper.shared()
		.readValue(RESOURCES.resolve("variables.json"), new TypeReference<>() {
		});

	static Stream<Arguments> snippets() throws IOException {
		String[] sources = sources();
		String[] outputs = JsonMapper.shared().readValue(RESOURCES.resolve("snippets.json"), String[].class);
		assertThat(outputs).hasSameSizeAs(sources);
		return IntStream.range(0, sources.length).mapToObj((i) -> Arguments.of(sources[i], outputs[i]));
	}

	@ParameterizedTest
	@MethodSource("snippets")
	void rendersOrFailsAsTransformersDoes(String source, String expected) {
		if (expected == null) {
			assertThatExceptionOfType(TemplateException.class).isThrownBy(() -> render(source, VARIABLES));
		}
		else {
			assertThat(render(source, VARIABLES)).hasToString(expected);
			assertThat(render(source.replace("\n", "\r\n"), VARIABLES)).hasToString(expected);
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
			<{{ name }}>                                            → <___>
			{{ ('<' + name + '> ')|trim }}                          → <___>
			{{ ('<' ~ name ~ '>')[1:] }}                            → ___>
			{{ ('a,<' + name).split(',')|last }}                    → <___
			{{ name.replace('d', '<>') }}                           → _<>_
			{{ [name, name]|join('<>') }}                           → ___<>___
			{{ '<{}>'.format(name) }}                               → <___>
			{% macro m(x) %}<{{ x }}>{% endmacro %}{{ m(name) }}    → <___>
			{{ name|upper }}{{ name|tojson }}{{ [name] }}           → _______________
			{{ ('<' + name)|upper }}                                → ____
			{% for c in name %}{{ c }}.{% endfor %}                 → _._._.
			{% for key in schema %}{{ key[0] }}{% endfor %}         → ____
			""")
	void inputNeverBecomesMarkup(String source, String markup) {
		Text text = render(source, VARIABLES);
		char[] shown = "_".repeat(text.length()).toCharArray();
		text.markupOffsets().stream().forEach((offset) -> shown[offset] = text.toString().charAt(offset));
		assertThat(new String(shown)).isEqualTo(markup);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '→', quoteCharacter = '`',
			textBlock = """
					{% set r = range(99999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}          → too much work
					{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}                                             → nests too deeply
					{{ 'abcdefgh' * 999999999999 }}                                                             → too long
					{{ [0] * 999999999999 }}                                                                    → too much work
					{{ ('a' * 900000).find('a' * 400000 + 'b') }}                                               → too much work
					{% set n = namespace(x=1) %}{% for i in range(99) %}{% set n.x = [n.x, n.x] %}{% endfor %}{{ n.x == n.x }} → too much work
					{% set n = namespace(x=1) %}{% for i in range(9999) %}{% set n.x = [n.x] %}{% endfor %}{{ n.x|tojson }}    → nests too deeply
					{% set n = namespace(x=[], y=[]) %}{% for i in range(9999) %}{% set n.x = [n.x] %}{% set n.y = [n.y, 1] %}{% endfor %}{{ n.x < n.y }} → nests too deeply
					{{ 9 ** 99 }}                                                                               → 64 bits
					{% include '/etc/passwd' %}                                                                 → Unexpected tag 'include'
					""")
	void boundsWhatATemplateCanDo(String source, String complaint) {
		assertThatExceptionOfType(TemplateException.class).isThrownBy(() -> render(source, VARIABLES))
			.withMessageContaining(complaint);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '→', textBlock = """
			{{ → 1 if 0 else → 1 }}
			{{ → 1 +         → 1 }}
			{{ → not         → 1 }}
			{{ → -           → 1 }}
			.  → {% if 1 %}  → .
			""")
	void deepSourceCannotOverflowTheStack(String start, String repeated, String end) {
		assertThatExceptionOfType(TemplateException.class)
			.isThrownBy(() -> render(start + (" " + repeated).repeat(50_000) + " " + end, VARIABLES))
			.withMessageContaining("nests too deeply");
	}

	@Test
	void theLargestRequestsFitTheBudget() throws IOException {
		String source = Files.readString(InstalledTools.require("chat-templates/qwen3.jinja"));
		for (int count : new int[] { 1, 20_000 }) {
			Map<String, Object> message = Map.of("role", "user", "content", "x".repeat(8_000_000 / count));
			assertThat(render(source, Map.of("messages", Collections.nCopies(count, message))).length())
				.isGreaterThan(8_000_000);
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
			{{ 9007199254740993 > 9007199254740992.0 }}                               → True
			{{ range(9223372036854775806, 9223372036854775807, 5)|length }}           → 1
			{{ 'ΟΔΟΣ ΣΑΣ. Σ İ'|lower }} {{ 'straße é'|upper }}                        → οδος σας. σ i̇ STRASSE É
			{{ ('ß' * 1000000)|upper|length }} {{ ('İΣ' * 500000)|lower|length }}     → 2000000 1500000
			""")
	@Timeout(30)
	void extremeValuesBehaveAsInPython(String source, String expected) {
		assertThat(render(source, VARIABLES)).hasToString(expected);
	}

	@Test
	void sortsIntegersThatRoundToOneDouble() {
		List<Number> numbers = new Random(1).longs(5000, 0, 40)
			.<Number>mapToObj((i) -> (i % 3 == 0) ? (Number) Math.scalb(1.0, 60) : (Number) ((1L << 60) + i))
			.toList();
		assertThat(render("{{ numbers|sort|last }}", Map.of("numbers", numbers))).hasToString("" + ((1L << 60) + 38));
	}

	@Test
	@Timeout(30)
	void keysThatShareAHashDoNotSlowAMapping() {
		Map<String, Object> mapping = new HashMap<>();
		for (int i = 1 << 17; i < 1 << 18; i++) {
			mapping.put(Integer.toBinaryString(i).replace("0", "Aa").replace("1", "BB"), i);
		}
		assertThat(render("{{ mapping|length }}", Map.of("mapping", mapping))).hasToString("131072");
	}

	@Test
	void errorsSayWhereAndWhy() {
		assertThatExceptionOfType(TemplateException.class)
			.isThrownBy(() -> render("{% if true %}\n\n{{ tool.name }}{% endif %}", VARIABLES))
			.withMessage("'tool' is undefined (template line 3)");
		assertThatExceptionOfType(TemplateException.class)
			.isThrownBy(() -> render("{{ raise_exception('No ' + name) }}", VARIABLES))
			.withMessage("No Ada");
	}

	@Test
	void aDamagedTemplateFailsOnlyWithATemplateException() throws IOException {
		String[] sources = sources();
		Random random = new Random(3);
		int rendered = 0;
		for (int round = 0; round < 10_000; round++) {
			String[] words = sources[random.nextInt(sources.length)].splitWithDelimiters("\\W", -1);
			String[] donor = sources[random.nextInt(sources.length)].splitWithDelimiters("\\W", -1);
			words[random.nextInt(words.length)] = donor[random.nextInt(donor.length)];
			try {
				render(String.join("", words), VARIABLES);
				rendered++;
			}
			catch (TemplateException ex) {
				assertThat(ex).message().isNotBlank();
			}
		}
		assertThat(rendered).isGreaterThan(2_000);
	}

	private static String[] sources() throws IOException {
		return Files.readString(RESOURCES.resolve("snippets.jinja")).split("\n---\n", -1);
	}

	private static Text render(String source, Map<String, Object> variables) {
		return Template.parse(source).render(variables, NOW);
	}

}
