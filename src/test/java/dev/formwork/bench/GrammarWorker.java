package dev.formwork.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.automaton.Lexemes;
import dev.formwork.cfg.CfgMatcher;
import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.text.Tokenizer;
import dev.formwork.text.TokenizerFiles;
import dev.formwork.trie.TokenBits;
import tools.jackson.databind.json.JsonMapper;

/**
 * Formwork's side of the grammars in {@code bench/run masks}. Arguments: the tokenizer,
 * the warm-up trials, the measured ones, and where the results and the other figures go.
 */
public final class GrammarWorker {

	private static final int WARM_UP_ROUNDS = 20;

	private static final int LONG_TEXT_RUNS = 41;

	/** Tokens on either side of the two places that are compared. */
	private static final int WINDOW = 100;

	private final Tokenizer tokenizer;

	private final TokenIndex index;

	private final long[] mask;

	private GrammarWorker(Tokenizer tokenizer) {
		this.tokenizer = tokenizer;
		this.index = new TokenIndex(tokenizer.vocabulary());
		this.mask = new long[this.index.maskWords()];
	}

	public static void main(String[] args) throws IOException {
		GrammarWorker worker = new GrammarWorker(TokenizerFiles.load(Path.of(args[0])));
		List<MaskWorker.Case> warmUp = MaskWorker.read(args[1]);
		warmUp.forEach(worker::run);
		// Compiling is brief, so the JIT needs more rounds of it.
		IntStream.range(0, WARM_UP_ROUNDS)
			.forEach((_) -> warmUp
				.forEach((trial) -> worker.run(new MaskWorker.Case(trial.id(), trial.schema(), List.of(), List.of()))));
		List<MaskWorker.Case> measured = MaskWorker.read(args[2]);
		MaskWorker.write(measured.stream().map(worker::run).toList(), args[3]);
		Files.writeString(Path.of(args[4]),
				JsonMapper.shared().writeValueAsString(worker.timeLongText(measured.getLast())));
	}

	private MaskWorker.Result run(MaskWorker.Case trial) {
		this.index.clearCache();
		Lexemes.clearCache();
		long start = System.nanoTime();
		ContextFreeGrammar grammar = compile(trial);
		grammar.newMatcher().fillMask(this.mask);
		long firstMask = System.nanoTime() - start;
		return new MaskWorker.Result(trial.id(), true, firstMask,
				trial.valid().stream().flatMapToLong((tokens) -> Arrays.stream(time(grammar, tokens))).toArray());
	}

	private ContextFreeGrammar compile(MaskWorker.Case trial) {
		return ContextFreeGrammar.compile(GrammarSource.detect(trial.schema()), GrammarOptions.DEFAULTS,
				SchemaLimits.DEFAULTS, this.tokenizer, this.index);
	}

	private long[] time(ContextFreeGrammar grammar, int[] tokens) {
		long[] times = new long[tokens.length];
		CfgMatcher matcher = grammar.newMatcher();
		for (int i = 0; i < tokens.length; i++) {
			long start = System.nanoTime();
			matcher.fillMask(this.mask);
			boolean taken = TokenBits.contains(this.mask, tokens[i]) && matcher.advance(tokens[i]);
			times[i] = System.nanoTime() - start;
			if (!taken || (i == tokens.length - 1 && !matcher.canEnd())) {
				throw new IllegalStateException("A valid text was refused");
			}
		}
		return times;
	}

	/**
	 * The text repeats a program, and the later window begins where a repeat does, so
	 * both windows have the same tokens.
	 */
	private Map<String, Double> timeLongText(MaskWorker.Case trial) {
		int[] program = trial.valid().getFirst();
		int later = Math.ceilDiv(10_000 - WINDOW, program.length) * program.length;
		int[] tokens = IntStream.range(0, later + Math.ceilDiv(2 * WINDOW, program.length) * program.length)
			.map((i) -> program[i % program.length])
			.toArray();
		ContextFreeGrammar grammar = compile(trial);
		List<long[]> runs = Stream.generate(() -> time(grammar, tokens)).limit(LONG_TEXT_RUNS).toList();
		IntToDoubleFunction median = (from) -> runs.stream()
			.mapToDouble((run) -> Arrays.stream(run, from, from + 2 * WINDOW).average().orElseThrow() / 1e3)
			.sorted()
			.toArray()[LONG_TEXT_RUNS / 2];
		return Map.of("mask_at_token_100_us", median.applyAsDouble(0), "mask_at_token_10000_us",
				median.applyAsDouble(later));
	}

}
