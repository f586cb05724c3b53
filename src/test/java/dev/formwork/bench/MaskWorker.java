package dev.formwork.bench;

import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import com.sun.management.ThreadMXBean;
import dev.formwork.constraint.ProcessorTimings;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.text.Tokenizer;
import dev.formwork.text.TokenizerFiles;
import tools.jackson.databind.json.JsonMapper;

/**
 * Formwork's side of {@code bench/run masks}, which describes the files. Arguments: the
 * tokenizer, the warm-up cases, the measured cases, where the results and the other
 * figures go, prose for {@link VerbatimTimings}, and where the results go with cold
 * caches and for the whole processor.
 */
public final class MaskWorker {

	private static final JsonMapper JSON = new JsonMapper();

	private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

	private static final String LONG_DOCUMENT_SCHEMA = """
			{"type": "array", "items": {"type": "object", "required": ["id", "name", "tags"], "properties": {
			  "id": {"type": "integer"}, "name": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}}}}
			""";

	private static final int LONG_DOCUMENT_RUNS = 41;

	/** Tokens on either side of the two places that are compared. */
	private static final int WINDOW = 100;

	private final TokenIndex index;

	private final int endToken;

	private final long[] mask;

	/** Whether each schema starts with empty caches, and prepares nothing. */
	private boolean cold;

	private long timedTokens;

	private long allocatedBytes;

	private MaskWorker(Tokenizer tokenizer) {
		this.index = new TokenIndex(tokenizer.vocabulary());
		this.endToken = tokenizer.vocabulary().endTokens()[0];
		this.mask = new long[this.index.maskWords()];
	}

	public static void main(String[] args) throws IOException {
		Tokenizer tokenizer = TokenizerFiles.load(Path.of(args[0]));
		List<Case> warmUp = read(args[1]);
		Map<String, Object> figures = new LinkedHashMap<>();
		long start = System.nanoTime();
		MaskWorker worker = new MaskWorker(tokenizer);
		figures.put("cold_index_ms", (System.nanoTime() - start) / 1e6);
		Result first = worker.run(warmUp.getFirst());
		figures.put("cold_first_mask_ms", first.firstMaskNs() / 1e6);
		figures.put("cold_mask_mean_us", Arrays.stream(first.maskNs()).average().orElse(0) / 1e3);
		warmUp.forEach(worker::run);

		worker.timedTokens = 0;
		worker.allocatedBytes = 0;
		List<Case> measured = read(args[2]);
		List<Result> results = measured.stream().map(worker::run).toList();
		figures.put("allocated_bytes_per_token", worker.allocatedBytes / Math.max(1, worker.timedTokens));
		figures.put("cache_mib", worker.index.cachedBytes() / (double) (1 << 20));
		worker.timeLongDocument(tokenizer, figures);
		new VerbatimTimings(tokenizer, worker.compile(VerbatimTimings.SCHEMA), Files.readString(Path.of(args[5])))
			.measure(worker::timeValid, figures);
		write(results, args[3]);
		Files.writeString(Path.of(args[4]), JSON.writeValueAsString(figures));
		worker.cold = true;
		write(measured.stream().map(worker::run).toList(), args[6]);
		try (ProcessorTimings processor = new ProcessorTimings(tokenizer)) {
			warmUp.forEach((entry) -> run(processor, entry));
			write(measured.stream().map((entry) -> run(processor, entry)).toList(), args[7]);
		}
	}

	private static Result run(ProcessorTimings processor, Case entry) {
		long[] times = processor.time(entry.schema(), entry.valid());
		return new Result(entry.id(), times != null, 0, (times != null) ? times : new long[0]);
	}

	static void write(List<Result> results, String file) throws IOException {
		try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(Path.of(file)))) {
			results.forEach((result) -> out.println(JSON.writeValueAsString(Map.of("id", result.id(), "passed",
					result.passed(), "first_mask_ns", result.firstMaskNs(), "mask_ns", result.maskNs()))));
		}
	}

	static List<Case> read(String file) throws IOException {
		return Files.readAllLines(Path.of(file)).stream().map((line) -> JSON.readValue(line, Case.class)).toList();
	}

	private Result run(Case entry) {
		if (this.cold) {
			this.index.clearCache();
		}
		long start = System.nanoTime();
		Grammar grammar;
		try {
			grammar = compile(entry.schema());
		}
		catch (SchemaException refused) {
			return new Result(entry.id(), false, 0, new long[0]);
		}
		if (!this.cold) {
			grammar.prepareMasks();
		}
		grammar.newMatcher().fillMask(this.mask);
		long firstMask = System.nanoTime() - start;
		boolean passed = grammar.relaxed().isEmpty();
		List<long[]> times = new ArrayList<>();
		for (int[] tokens : entry.valid()) {
			times.add(new long[tokens.length]);
			long allocated = THREADS.getCurrentThreadAllocatedBytes();
			passed &= accepts(grammar, tokens, times.getLast());
			this.allocatedBytes += THREADS.getCurrentThreadAllocatedBytes() - allocated;
			this.timedTokens += tokens.length;
		}
		for (int[] tokens : entry.invalid()) {
			passed &= !accepts(grammar, tokens, new long[tokens.length]);
		}
		return new Result(entry.id(), passed, firstMask, times.stream().flatMapToLong(Arrays::stream).toArray());
	}

	private Grammar compile(String schema) {
		return Grammar.compile(SchemaDocument.parse(schema, SchemaLimits.DEFAULTS), GrammarOptions.AS_THE_SPEC_READS,
				this.index);
	}

	private boolean accepts(Grammar grammar, int[] tokens, long[] times) {
		Matcher matcher = grammar.newMatcher();
		for (int i = 0; i < tokens.length; i++) {
			long start = System.nanoTime();
			matcher.fillMask(this.mask);
			boolean taken = isAllowed(tokens[i]) && matcher.advance(tokens[i]);
			times[i] = System.nanoTime() - start;
			if (!taken) {
				return false;
			}
		}
		matcher.fillMask(this.mask);
		return isAllowed(this.endToken);
	}

	private long[] timeValid(Grammar grammar, int[] tokens) {
		long[] times = new long[tokens.length];
		if (!accepts(grammar, tokens, times)) {
			throw new IllegalStateException("A valid document was refused");
		}
		return times;
	}

	private boolean isAllowed(int token) {
		return (this.mask[token >>> 6] & (1L << token)) != 0;
	}

	private void timeLongDocument(Tokenizer tokenizer, Map<String, Object> figures) {
		int[] tokens = tokenizer.encode(IntStream.range(0, 700)
			.mapToObj("{\"id\": %d, \"name\": \"a name of some words\", \"tags\": [\"one\", \"two\"]}"::formatted)
			.collect(Collectors.joining(", ", "[", "]")));
		long[][] times = new long[LONG_DOCUMENT_RUNS][];
		Arrays.setAll(times, (_) -> timeValid(compile(LONG_DOCUMENT_SCHEMA), tokens));
		for (int place : new int[] { 100, 10_000 }) {
			double[] means = Arrays.stream(times)
				.mapToDouble((run) -> Arrays.stream(run, place - WINDOW, place + WINDOW).average().orElseThrow())
				.sorted()
				.toArray();
			figures.put("mask_at_token_" + place + "_us", means[means.length / 2] / 1e3);
		}
	}

	record Case(String id, String schema, List<int[]> valid, List<int[]> invalid) {
	}

	@SuppressWarnings("ArrayRecordComponent")
	record Result(String id, boolean passed, long firstMaskNs, long[] maskNs) {
	}

}
