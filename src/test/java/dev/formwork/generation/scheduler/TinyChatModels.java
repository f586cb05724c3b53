package dev.formwork.generation.scheduler;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.formwork.model.ChatFormat;
import dev.formwork.model.LanguageModel;
import dev.formwork.model.LanguageModel.Step;
import dev.formwork.model.LoadedModel;
import dev.formwork.model.ModelSource;
import dev.formwork.model.Reference;
import dev.formwork.model.architecture.NetworkLoader;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.TestBackends;
import dev.formwork.text.Tokenizer;
import dev.formwork.text.Vocabulary;

import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.ProxyFactory;

/**
 * Serves tiny random checkpoints with a token for each character, so that a prompt's
 * length in tokens can be read from its text.
 *
 * @param tokensRead counts the tokens of every forward pass
 * @param longestStep the most tokens of one sequence that a pass has read
 */
record TinyChatModels(TestBackends backend, List<String> ids, AtomicInteger tokensRead,
		AtomicInteger longestStep) implements ModelSource {

	static final String ASSISTANT_HEADER = "^assistant:";

	/** One for each of the checkpoints' 67 tokens. The first two open and end a turn. */
	private static final String CHARACTERS = "^$abcdefghijklmnopqrstuvwxyz0123456789 {}[]\":,.-_!?()+*/=<>;#%&@|~'";

	TinyChatModels(TestBackends backend, List<String> ids, AtomicInteger tokensRead) {
		this(backend, ids, tokensRead, new AtomicInteger());
	}

	@Override
	public LoadedModel load(String id) {
		Characters tokenizer = new Characters();
		LanguageModel network = NetworkLoader.load(Reference.resource(id), (_) -> this.backend.open(FloatType.F32), 0);
		ProxyFactory counting = new ProxyFactory(network);
		counting.addAdvice((MethodBeforeAdvice) (method, arguments, _) -> {
			if (method.getName().equals("forward")) {
				for (Object step : (List<?>) arguments[0]) {
					this.tokensRead.addAndGet(((Step) step).tokens().length);
					this.longestStep.accumulateAndGet(((Step) step).tokens().length, Math::max);
				}
			}
		});
		return new LoadedModel(id, "tiny", (LanguageModel) counting.getProxy(), tokenizer, new Turns(tokenizer));
	}

	private static final class Characters implements Tokenizer {

		private final Vocabulary vocabulary;

		Characters() {
			// The grammar needs a token for every byte, though the model writes only
			// some.
			IntStream others = IntStream.range(0, 256).filter((value) -> CHARACTERS.indexOf(value, 2) < 0);
			byte[][] tokens = IntStream.concat(CHARACTERS.chars(), others)
				.mapToObj((value) -> new byte[] { (byte) value })
				.toArray(byte[][]::new);
			Arrays.fill(tokens, 0, 2, new byte[0]);
			this.vocabulary = new Vocabulary(tokens, new int[] { 1 });
		}

		@Override
		public Vocabulary vocabulary() {
			return this.vocabulary;
		}

		@Override
		public int[] encode(String text) {
			return text.chars().map(CHARACTERS::indexOf).filter((id) -> id >= 0).toArray();
		}

		@Override
		public OptionalInt addedToken(String spelling) {
			return OptionalInt.empty();
		}

	}

	private record Turns(Tokenizer tokenizer) implements ChatFormat {

		@Override
		public String source() {
			return "";
		}

		@Override
		public int[] encode(List<Map<String, Object>> messages, Map<String, Object> variables) {
			return this.tokenizer.encode(messages.stream()
				.map((message) -> "^" + message.get("role") + ":" + message.get("content") + "$")
				.collect(Collectors.joining("", "", ASSISTANT_HEADER)));
		}

	}

}
