package dev.formwork.constraint;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.support.Bytes;
import dev.formwork.text.Tokenizer;
import tools.jackson.databind.node.StringNode;

import org.springframework.util.unit.DataSize;

/**
 * Times all that the logits processor does at a token in serving, for
 * {@code bench/run masks}: jump-forward, the mask, judging values against the logits, and
 * the commit with its watch on the token budget. The model's part is played by a row of
 * noise in which the document's next token is the likeliest.
 */
public final class ProcessorTimings implements AutoCloseable {

	private static final int LOGIT_ROWS = 16;

	/** The server's default {@code max_tokens}, on top of the document's own. */
	private static final int SPARE_TOKENS = 4096;

	private static final float LIKELIEST = 25;

	private final GrammarCache grammars = new GrammarCache(
			new SchemaProperties(null, null, null, DataSize.ofMegabytes(64)));

	private final ConstrainedDecodingService service = new ConstrainedDecodingService(this.grammars);

	private final ModelDialect dialect;

	private final Lexicon lexicon;

	private final AllowedTokens allowed;

	private final float[] logits;

	public ProcessorTimings(Tokenizer tokenizer) {
		this.dialect = new ModelDialect(tokenizer, "");
		this.lexicon = this.dialect.lexicon();
		this.allowed = new AllowedTokens(this.lexicon.size());
		this.logits = new float[this.lexicon.size()];
		SplittableRandom random = new SplittableRandom(0);
		for (int token = 0; token < this.logits.length; token++) {
			this.logits[token] = (float) random.nextGaussian(0, 2);
		}
	}

	/**
	 * The nanoseconds for each token of some valid documents. A step's time is shared
	 * among the tokens that it writes.
	 * @return null if a model could not write one of them as it is spelled
	 */
	public long[] time(String schema, List<int[]> documents) {
		OutputSpec.Answer answer = new OutputSpec.Answer(OutputSpec.Answer.Kind.JSON_SCHEMA,
				new OutputSpec.Schema(StringNode.valueOf(schema), false, "schema"), null);
		OutputPlan plan;
		try {
			plan = this.service.plan(new OutputSpec(answer, List.of(), new OutputSpec.ToolUse(false, false),
					new OutputSpec.Thinking(null, 0),
					new Constraints(GrammarOptions.AS_THE_SPEC_READS, OnBudget.CLOSE, true)), this.dialect);
		}
		catch (SchemaRefusedException refused) {
			return null;
		}
		// The server does this in the background, while the prompt is read.
		plan.answer().grammar().prepareMasks();
		LongStream.Builder times = LongStream.builder();
		return documents.stream().allMatch((tokens) -> new Writing(plan, tokens).writeAll(times))
				? times.build().toArray() : null;
	}

	@Override
	public void close() {
		this.grammars.close();
	}

	/** One document on its way through a processor. */
	private final class Writing implements DecodingListener {

		private final JsonSchemaLogitsProcessor processor;

		private final byte[] text;

		/** The document's own tokens, by the offset at which each begins. */
		private final Map<Integer, Integer> tokensByOffset = new HashMap<>();

		private final int[] written;

		private int count;

		private int offset;

		private boolean strayed;

		Writing(OutputPlan plan, int[] tokens) {
			byte[][] parts = Arrays.stream(tokens).mapToObj(lexicon::symbols).toArray(byte[][]::new);
			for (int i = 0, at = 0; i < tokens.length; at += parts[i++].length) {
				this.tokensByOffset.put(at, tokens[i]);
			}
			this.text = Bytes.concat(parts);
			this.written = new int[this.text.length + 1];
			this.processor = service.newProcessor(plan, new int[0], tokens.length + SPARE_TOKENS, this);
		}

		boolean writeAll(LongStream.Builder times) {
			while (this.offset < this.text.length && !this.processor.isFinished() && !this.strayed) {
				int before = this.count;
				long start = System.nanoTime();
				step();
				long nanos = System.nanoTime() - start;
				this.strayed |= this.count == before;
				for (int token = before; token < this.count; token++) {
					times.add(nanos / (this.count - before));
				}
			}
			return !this.strayed;
		}

		private void step() {
			this.processor.writeUnasked(true, LOGIT_ROWS);
			if (this.offset == this.text.length || this.processor.isFinished() || this.strayed) {
				return;
			}
			this.processor.allow(allowed);
			for (int position : this.processor.unjudgedPositions()) {
				withLikeliest(this.written[position], () -> this.processor.judgeForced(logits));
			}
			Integer own = this.tokensByOffset.get(this.offset);
			int token = (own != null && allowed.contains(own)) ? own : lexicon.longestToken(this.text, this.offset);
			withLikeliest(token, () -> this.processor.adjust(logits, allowed));
			this.strayed |= !allowed.contains(token) || !this.processor.offer(token);
		}

		private void withLikeliest(int token, Runnable reader) {
			float noise = logits[token];
			logits[token] = LIKELIEST;
			reader.run();
			logits[token] = noise;
		}

		@Override
		public void onToken(int token, Origin origin, List<Piece> pieces) {
			byte[] symbols = lexicon.symbols(token);
			int end = this.offset + symbols.length;
			this.strayed |= end > this.text.length
					|| !Arrays.equals(this.text, this.offset, end, symbols, 0, symbols.length);
			if (!this.strayed) {
				this.written[this.count++] = token;
				this.offset = end;
			}
		}

		@Override
		public void onFallback(FallbackEvent event) {
		}

		@Override
		public void onRelease(List<Piece> pieces) {
		}

		@Override
		public void onEnd(Outcome outcome) {
		}

	}

}
