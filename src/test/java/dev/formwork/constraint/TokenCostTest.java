package dev.formwork.constraint;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.sun.management.ThreadMXBean;
import dev.formwork.grammar.GrammarOptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.util.unit.DataSize;

import static dev.formwork.testing.Request.json;
import static dev.formwork.testing.ScriptedModels.TOKENIZER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

/**
 * What a token costs the model's thread must not grow with the rest of the document. The
 * cost is counted in allocated bytes, which no other work on the machine adds to.
 */
class TokenCostTest {

	private static final ModelDialect DIALECT = new ModelDialect(TOKENIZER, "");

	private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

	@AutoClose
	private static final GrammarCache GRAMMARS = new GrammarCache(
			new SchemaProperties(null, null, null, DataSize.ofMegabytes(8)));

	static Stream<Arguments> arrays() {
		String record = """
				"items": {"type": "object", "required": ["id", "ok"],
				          "properties": {"id": {"type": "integer"}, "ok": {"type": "boolean"}}}""";
		return Stream.of(items("\"items\": {\"type\": \"boolean\"}", (_) -> "true"),
				items(record, "{\"id\":%d,\"ok\":true}"::formatted),
				items("\"uniqueItems\": true, \"items\": {\"type\": \"integer\"}", (i) -> Integer.toString(7 * i)),
				items("\"uniqueItems\": true, \"items\": {\"type\": \"string\"}", "\"item %d\""::formatted));
	}

	private static Arguments items(String keywords, IntFunction<String> item) {
		return arguments(keywords, item);
	}

	@ParameterizedTest
	@MethodSource("arrays")
	void aTokenAmongTenTimesTheRequiredItemsAllocatesAtMostAFifthMore(String keywords, IntFunction<String> item) {
		// Fills the caches of masks.
		bytesPerToken(keywords, item, 100);
		double few = bytesPerToken(keywords, item, 100);
		double many = bytesPerToken(keywords, item, 1000);
		assertThat(many).isLessThan(1.2 * few);
	}

	/** The budget is tight enough that every token is weighed against the ending. */
	private static double bytesPerToken(String keywords, IntFunction<String> item, int count) {
		int[] tokens = TOKENIZER
			.encode(IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(",", "[", "]")));
		OutputSpec.Schema schema = new OutputSpec.Schema(
				json("{\"type\": \"array\", \"minItems\": %d, %s}".formatted(count, keywords)), true, "schema");
		OutputSpec spec = new OutputSpec(new OutputSpec.Answer(OutputSpec.Answer.Kind.JSON_SCHEMA, schema, null),
				List.of(), new OutputSpec.ToolUse(false, false), new OutputSpec.Thinking(null, 0),
				new Constraints(GrammarOptions.DEFAULTS, OnBudget.CLOSE, true));
		ConstrainedDecodingService service = new ConstrainedDecodingService(GRAMMARS);
		Ending ending = new Ending();
		JsonSchemaLogitsProcessor processor = service.newProcessor(service.plan(spec, DIALECT), new int[0],
				tokens.length + 2 * count, ending);
		AllowedTokens allowed = new AllowedTokens(TOKENIZER.vocabulary().size());
		float[] logits = new float[TOKENIZER.vocabulary().size()];
		long before = THREADS.getCurrentThreadAllocatedBytes();
		for (int token : tokens) {
			processor.allow(allowed);
			logits[token] = 30;
			processor.adjust(logits, allowed);
			logits[token] = 0;
			processor.offer(token);
		}
		long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
		assertThat(ending.outcome).isEqualTo(DecodingListener.Outcome.COMPLETE);
		return allocated / (double) tokens.length;
	}

	private static final class Ending implements DecodingListener {

		private Outcome outcome;

		@Override
		public void onToken(int token, Origin origin, List<Piece> pieces) {
		}

		@Override
		public void onFallback(FallbackEvent event) {
		}

		@Override
		public void onRelease(List<Piece> pieces) {
		}

		@Override
		public void onEnd(Outcome outcome) {
			this.outcome = outcome;
		}

	}

}
