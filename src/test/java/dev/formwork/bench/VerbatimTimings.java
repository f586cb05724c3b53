package dev.formwork.bench;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.QuotableText;
import dev.formwork.text.Tokenizer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Times {@code x-verbatim} for the {@link MaskWorker}. Each document quotes random spans
 * of a prompt, and has a grammar that is newly bound to it, as a request would.
 */
final class VerbatimTimings {

	static final String SCHEMA = """
			{"type": "object", "required": ["name", "title", "number", "terms", "evidence"], "properties": {
			  "name": {"type": ["string", "null"], "x-verbatim": true},
			  "title": {"type": "string", "maxLength": 200, "x-verbatim": true},
			  "number": {"type": "string", "pattern": "^[0-9]+$", "x-verbatim": true},
			  "terms": {"type": "array", "uniqueItems": true, "items": {"type": "string", "x-verbatim": true}},
			  "evidence": {"type": "string", "x-verbatim": true}}}
			""";

	private static final int PROMPT_TOKENS = 8000;

	private static final int LONGER = 10;

	private static final int DOCUMENTS = 500;

	private static final int BINDINGS = 21;

	private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{Nd}]+");

	private final Random random = new Random(0);

	private final Tokenizer tokenizer;

	private final Grammar cached;

	private final String prompt;

	private final List<MatchResult> words;

	/**
	 * @param cached compiled from {@link #SCHEMA}
	 * @param prose is cut to the prompt's length
	 */
	VerbatimTimings(Tokenizer tokenizer, Grammar cached, String prose) {
		int[] tokens = tokenizer.encode(prose);
		if (tokens.length < PROMPT_TOKENS) {
			throw new IllegalArgumentException("The prose has only " + tokens.length + " tokens");
		}
		this.tokenizer = tokenizer;
		this.cached = cached;
		int bytes = Arrays.stream(tokens, 0, PROMPT_TOKENS).map((id) -> tokenizer.vocabulary().bytes(id).length).sum();
		this.prompt = new String(prose.getBytes(StandardCharsets.UTF_8), 0, bytes, StandardCharsets.UTF_8);
		this.words = WORD.matcher(this.prompt).results().toList();
	}

	/**
	 * @param timeMasks gives the nanoseconds for each token of a document
	 */
	void measure(BiFunction<Grammar, int[], long[]> timeMasks, Map<String, Object> figures) {
		List<long[]> times = new ArrayList<>();
		for (int i = 0; i < 2 * DOCUMENTS; i++) {
			times.add(timeMasks.apply(bind(this.prompt), this.tokenizer.encode(document())));
		}
		// The first half has warmed the JIT.
		long[] sorted = times.stream().skip(DOCUMENTS).flatMapToLong(Arrays::stream).sorted().toArray();
		figures.put("verbatim_mask_mean_us", Arrays.stream(sorted).average().orElseThrow() / 1e3);
		figures.put("verbatim_mask_p50_us", sorted[sorted.length / 2] / 1e3);
		figures.put("verbatim_mask_p99_us", sorted[sorted.length * 99 / 100] / 1e3);
		figures.put("verbatim_bind_8000_tokens_ms", medianMillisToBind(this.prompt));
		figures.put("verbatim_bind_80000_tokens_ms", medianMillisToBind(this.prompt.repeat(LONGER)));
		figures.put("verbatim_8000_tokens_kib", bind(this.prompt).sizeInBytes() / 1024.0);
	}

	private Grammar bind(String text) {
		return this.cached.boundTo(new QuotableText(List.of(text)));
	}

	private double medianMillisToBind(String text) {
		return LongStream.generate(() -> {
			long start = System.nanoTime();
			bind(text);
			return System.nanoTime() - start;
		}).limit(BINDINGS).sorted().toArray()[BINDINGS / 2] / 1e6;
	}

	private String document() {
		List<String> numbers = this.words.stream().map(MatchResult::group).filter((w) -> w.matches("[0-9]+")).toList();
		Set<String> terms = new LinkedHashSet<>(List.of(span(1), span(1), span(2), span(2)));
		ObjectNode document = JsonMapper.shared()
			.createObjectNode()
			.put("name", span(2))
			.put("title", span(3))
			.put("number", numbers.get(this.random.nextInt(numbers.size())));
		terms.forEach(document.putArray("terms")::add);
		return document.put("evidence", span(12)).toString();
	}

	private String span(int length) {
		int first = this.random.nextInt(this.words.size() - length);
		return this.prompt.substring(this.words.get(first).start(), this.words.get(first + length - 1).end());
	}

}
