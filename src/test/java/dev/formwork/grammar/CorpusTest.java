package dev.formwork.grammar;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;

import dev.formwork.constraint.DocumentValidator;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.schema.repair.RepairMode;
import dev.formwork.schema.repair.RepairedSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs corpora of one case a line: {@code {"id", "schema", "valid": [text...], "invalid":
 * [text...]}}. Every case that does not pass is printed with its cause.
 */
class CorpusTest {

	private static final JsonMapper JSON = JsonMapper.builder()
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	private static final int SAMPLES = 3;

	/** With -Drepair=false, schemas are read as the specification reads. */
	private static final RepairMode REPAIRS = RepairMode.of(Boolean.parseBoolean(System.getProperty("repair", "true")),
			false, false);

	@Test
	void everyFieldCasePasses() throws IOException {
		assertThat(score(getClass().getResourceAsStream("field-cases.jsonl"))).containsOnlyKeys(Outcome.PASS);
	}

	@Test
	@EnabledIfSystemProperty(named = "corpus", matches = ".+", disabledReason = "needs -Dcorpus=FILE")
	void theGivenCorpusIsEnforcedSoundly() throws IOException {
		Path path = Path.of(System.getProperty("corpus"));
		InputStream file = Files.newInputStream(path);
		Map<Outcome, Integer> counts = score(path.toString().endsWith(".gz") ? new GZIPInputStream(file) : file);
		System.out.println(counts);
		assertThat(counts).doesNotContainKeys(Outcome.ACCEPTS_INVALID, Outcome.BAD_SAMPLE, Outcome.FAULT);
		assertThat(counts.get(Outcome.PASS))
			.isGreaterThanOrEqualTo(counts.values().stream().mapToInt(Integer::intValue).sum() * 9 / 10);
	}

	private static Map<Outcome, Integer> score(InputStream corpus) throws IOException {
		Map<Outcome, Integer> counts = new TreeMap<>();
		try (BufferedReader lines = new BufferedReader(new InputStreamReader(corpus, StandardCharsets.UTF_8))) {
			lines.lines().map(JSON::readTree).forEach((entry) -> {
				Verdict verdict = judge(entry);
				counts.merge(verdict.outcome(), 1, Integer::sum);
				if (verdict.outcome() != Outcome.PASS) {
					System.out.printf("%s\t%s\t%.400s%n", verdict.outcome(), entry.path("id").asString(),
							verdict.detail().replaceAll("\\s+", " "));
				}
			});
		}
		return counts;
	}

	private static Verdict judge(JsonNode entry) {
		try {
			SchemaDocument document = RepairedSchema
				.of(SchemaDocument.of(entry.path("schema"), SchemaLimits.DEFAULTS), REPAIRS)
				.document();
			Verdict verdict = judgeTexts(entry,
					Grammar.compile(document, GrammarOptions.AS_THE_SPEC_READS, TestVocabularies.SMALL));
			return (verdict.outcome() == Outcome.PASS) ? judgeSamples(document) : verdict;
		}
		catch (SchemaException ex) {
			boolean rightly = ex.kind() == SchemaException.Kind.UNSATISFIABLE && entry.path("valid").isEmpty();
			return new Verdict(rightly ? Outcome.PASS : Outcome.REFUSED, ex.getMessage());
		}
		catch (RuntimeException ex) {
			return new Verdict(Outcome.FAULT, ex + " " + List.of(ex.getStackTrace()));
		}
	}

	private static Verdict judgeTexts(JsonNode entry, Grammar grammar) {
		if (!grammar.relaxed().isEmpty()) {
			return new Verdict(Outcome.RELAXED, grammar.relaxed().getFirst().toString());
		}
		for (JsonNode text : entry.path("invalid")) {
			if (Grammars.accepts(grammar, text.stringValue())) {
				return new Verdict(Outcome.ACCEPTS_INVALID, text.stringValue());
			}
		}
		for (JsonNode text : entry.path("valid")) {
			Matcher matcher = grammar.newMatcher();
			byte[] bytes = text.stringValue().getBytes(StandardCharsets.UTF_8);
			int read = 0;
			while (read < bytes.length && matcher.advance(new byte[] { bytes[read] })) {
				read++;
			}
			if (read < bytes.length || !matcher.canEnd()) {
				int from = Math.max(0, read - 60);
				return new Verdict(Outcome.REJECTS_VALID, matcher.pointer() + " expected " + matcher.expected()
						+ " after "
						+ new String(bytes, from, Math.min(bytes.length, read + 1) - from, StandardCharsets.UTF_8));
			}
		}
		return new Verdict(Outcome.PASS, "");
	}

	private static Verdict judgeSamples(SchemaDocument document) {
		DocumentValidator validator = new DocumentValidator(document);
		List<Verdict> faults = new ArrayList<>();
		for (GrammarOptions options : List.of(GrammarOptions.AS_THE_SPEC_READS, GrammarOptions.DEFAULTS)) {
			Grammar grammar = Grammar.compile(document, options, TestVocabularies.SMALL);
			if (!grammar.relaxed().isEmpty()) {
				return new Verdict(Outcome.RELAXED, "by default: " + grammar.relaxed().getFirst());
			}
			Random random = new Random(1);
			for (int i = 0; i < SAMPLES; i++) {
				String sample = Grammars.sample(grammar, random, 60);
				validator.check(sample)
					.ifPresent((violation) -> faults.add(new Verdict(Outcome.BAD_SAMPLE, violation + " in " + sample)));
			}
		}
		return faults.isEmpty() ? new Verdict(Outcome.PASS, "") : faults.getFirst();
	}

	private enum Outcome {

		PASS, RELAXED, REFUSED, REJECTS_VALID, ACCEPTS_INVALID, BAD_SAMPLE, FAULT

	}

	private record Verdict(Outcome outcome, String detail) {
	}

}
