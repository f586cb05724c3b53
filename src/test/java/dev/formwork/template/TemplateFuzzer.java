package dev.formwork.template;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.stream.Stream;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.junit.Lifecycle;
import dev.formwork.SlowInputs;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;

/** An input is a template's source, which is rendered with values of every kind. */
@ExtendWith(SlowInputs.class)
class TemplateFuzzer {

	private static final Path RESOURCES = Path.of("src/test/resources/template");

	private static final LocalDateTime NOW = LocalDateTime.parse("2025-03-04T15:06:07");

	private static final Map<String, Object> VARIABLES = JsonMapper.shared()
		.readValue(RESOURCES.resolve("variables.json"), new TypeReference<>() {
		});

	/**
	 * The snippets, and each of their outputs alone: most edits of a long one fail early.
	 */
	static Stream<byte[]> seeds() throws IOException {
		String snippets = Files.readString(RESOURCES.resolve("snippets.jinja"));
		return Stream.of(snippets.split("\n---\n", -1), snippets.split("(?<=}})|(?=\\{\\{)", -1))
			.flatMap(Stream::of)
			.distinct()
			.map((source) -> source.getBytes(StandardCharsets.UTF_8));
	}

	@MethodSource("seeds")
	@DictionaryEntries({ "{{ ", " }}", "{%- ", " -%}", "{# #}", "{% raw %}", "{% endraw %}", "{% for x in numbers %}",
			"{% endfor %}", "{% if x %}", "{% else %}", "{% endif %}", "{% break %}", "{% set x = ", "{% endset %}",
			"{% macro m(x) %}", "{% endmacro %}", "m(x)", "loop.", "namespace(", "range(", "dict(", "**", " // ", " % ",
			" ~ ", " * ", " in ", " is ", " not ", "[::-1]", "[1:]", "[-1]", "none", "true", "''", "[]", "{}", "()",
			"-1", "0.5", "1e999", "2147483648", "9223372036854775807", "'\\ud83d'", "name", "numbers", "reals", "big",
			"awkward", "schema", "people", "|abs", "|capitalize", "|default(", "|dictsort", "|escape", "|first",
			"|float", "|format(", "|indent(", "|int", "|items", "|join(", "|last", "|length", "|list", "|lower",
			"|map(", "|max", "|min", "|reject(", "|replace(", "|reverse", "|round(", "|selectattr(", "|sort", "|string",
			"|sum", "|title", "|tojson(", "|trim", "|unique", "|upper", "attribute=", "indent=", "separators=",
			"sort_keys=", ".split(", ".rsplit(", ".find(", ".rfind(", ".strip(", ".count(", ".index(", ".format(",
			".get(", ".splitlines()", ".removesuffix(", ".cycle(", "divisibleby", "sameas" })
	@FuzzTest(maxDuration = "10m", lifecycle = Lifecycle.PER_EXECUTION)
	void rendersOrRefuses(byte[] input) {
		try {
			Text text = Template.parse(new String(input, StandardCharsets.UTF_8)).render(VARIABLES, NOW);
			assertThat(text.markupOffsets().length()).isLessThanOrEqualTo(text.length());
		}
		catch (TemplateException refusal) {
			// The one documented way to fail.
		}
	}

}
