package dev.formwork.admin;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.Place;
import dev.formwork.generation.SequenceTrace.Progress;
import dev.formwork.generation.SequenceTrace.Token;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.OpenContainer;
import dev.formwork.support.Bytes;
import dev.formwork.text.Vocabulary;

/**
 * Diagnoses a sequence that keeps producing tokens but does not approach its end.
 * <p>
 * It looks at the last tokens and at the matcher's position for five signs: a run of
 * whitespace, a repeating cycle of tokens, a mask that removes most of the model's
 * probability, a very long string and a very long array. For example, {@code "a", "a",
 * "a"} continued for 48 tokens is reported as repetition. A diagnosis is only advice,
 * since each of these can be a valid answer.
 */
final class RunawayDiagnoser {

	private static final int WINDOW = 256;

	private static final int BLANK_TOKEN_WINDOW = 32;

	private static final int BLANK_TOKENS = 24;

	/** Long enough for several runs, as the grammar caps each one. */
	private static final int BLANK_BYTE_WINDOW = 200;

	/** More than deeply indented JSON has. */
	private static final double BLANK_SHARE = 0.92;

	private static final int LEAST_REPEATS = 4;

	private static final int LEAST_REPEATED_TOKENS = 48;

	/**
	 * A cycle may differ in one of this many tokens, since loops often hold a counter.
	 * Real records differ more often.
	 */
	private static final int TOKENS_PER_CHANGE = 25;

	private static final int PROBE_WINDOW = 128;

	private static final int LEAST_PROBES = 4;

	private static final double FIGHTING = 0.5;

	private static final int LONG_STRING_BYTES = 1500;

	private static final int LONG_ARRAY_ITEMS = 100;

	/** The most bytes that finish a character or an escape. */
	private static final int LONGEST_CHARACTER = 12;

	private static final int LONGEST_QUOTE = 40;

	private final Progress progress;

	private final List<Token> tokens;

	private final Vocabulary vocabulary;

	private final boolean showText;

	private RunawayDiagnoser(Progress progress, Vocabulary vocabulary, boolean showText) {
		this.progress = progress;
		this.vocabulary = vocabulary;
		this.showText = showText;
		// Closing tokens come from the server, and say nothing about the model.
		this.tokens = progress.tail(WINDOW).stream().filter((token) -> token.origin() != Origin.CLOSING).toList();
	}

	static List<Diagnosis> of(Progress progress, Vocabulary vocabulary, boolean showText) {
		RunawayDiagnoser runaways = new RunawayDiagnoser(progress, vocabulary, showText);
		return Stream
			.of(runaways.whitespace().or(runaways::repetition), runaways.fight(),
					runaways.endlessString().or(runaways::endlessArray))
			.flatMap(Optional::stream)
			.toList();
	}

	private Optional<Diagnosis> whitespace() {
		long blankTokens = last(BLANK_TOKEN_WINDOW).stream()
			.map(this::bytes)
			.filter((bytes) -> bytes.length > 0 && blanks(bytes) == bytes.length)
			.count();
		int length = 0;
		int blanks = 0;
		for (int i = this.tokens.size() - 1; i >= 0 && length < BLANK_BYTE_WINDOW; i--) {
			length += bytes(this.tokens.get(i)).length;
			blanks += blanks(bytes(this.tokens.get(i)));
		}
		if (blankTokens < BLANK_TOKENS && (length < BLANK_BYTE_WINDOW || blanks < BLANK_SHARE * length)) {
			return Optional.empty();
		}
		return Optional.of(new Diagnosis(Diagnosis.Kind.WHITESPACE_RUN,
				"The model is writing little but whitespace" + where() + ".",
				(this.progress.schema() != null)
						? "It would rather not write what comes next. Finish now, and send constraints.whitespace"
								+ " as \"spaced\" or \"compact\"."
						: "Finish now, and give the request a stop string or a lower max_tokens."));
	}

	private static int blanks(byte[] bytes) {
		int count = 0;
		for (byte value : bytes) {
			count += (value == ' ' || value == '\n' || value == '\t' || value == '\r') ? 1 : 0;
		}
		return count;
	}

	private Optional<Diagnosis> repetition() {
		int size = this.tokens.size();
		for (int period = 1; period * LEAST_REPEATS <= size; period++) {
			int length = repeatedLength(period);
			if (length >= Math.max(LEAST_REPEATED_TOKENS, period * LEAST_REPEATS)) {
				return Optional.of(new Diagnosis(Diagnosis.Kind.REPETITION,
						"The model has repeated %s, or nearly that, %d times or more%s.".formatted(
								this.showText ? quote(last(period)) : Wording.count(period, "token"), length / period,
								where()),
						"That can be a valid answer, so nothing is cut. If it is not, finish now, and add a"
								+ " frequency_penalty, or a maxItems or maxLength."));
			}
		}
		return Optional.empty();
	}

	/** How many of the last tokens repeat with this period. */
	private int repeatedLength(int period) {
		List<Token> backwards = this.tokens.reversed();
		int longest = period;
		int changes = 0;
		for (int i = period; i < backwards.size(); i++) {
			changes += (backwards.get(i).id() == backwards.get(i - period).id()) ? 0 : 1;
			if (changes * TOKENS_PER_CHANGE <= i + 1 - period) {
				longest = i + 1;
			}
		}
		return longest;
	}

	private String quote(List<Token> tokens) {
		byte[] cycle = Bytes.concat(tokens.stream().map(this::bytes).toArray(byte[][]::new));
		// A cycle may be entered anywhere, so it is quoted from the start of a character.
		int start = IntStream.range(0, cycle.length)
			.filter((at) -> !Bytes.isContinuation(cycle[at]))
			.findFirst()
			.orElse(0);
		String text = Wording.token(Arrays.copyOfRange(Bytes.concat(cycle, cycle), start, start + cycle.length));
		return "“" + Wording.clip(text.strip().replaceAll("\\s+", " "), LONGEST_QUOTE) + "”";
	}

	private Optional<Diagnosis> fight() {
		double[] removed = last(PROBE_WINDOW).stream()
			.mapToDouble(Token::removed)
			.filter((share) -> !Double.isNaN(share))
			.toArray();
		double mean = Arrays.stream(removed).average().orElse(0);
		if (removed.length < LEAST_PROBES || mean < FIGHTING) {
			return Optional.empty();
		}
		return Optional.of(new Diagnosis(Diagnosis.Kind.FIGHTING_MASK,
				"The mask has lately removed %s of the model's probability%s.".formatted(Wording.percent(mean),
						where()),
				"The output will be valid, but may be nonsense. See what the model wanted instead, and make the"
						+ " prompt and the schema agree."));
	}

	private Optional<Diagnosis> endlessString() {
		Place place = this.progress.place();
		if (place == null || place.stringLength() < LONG_STRING_BYTES
				|| place.matcher().filter(RunawayDiagnoser::mayCloseString).isEmpty()) {
			return Optional.empty();
		}
		return Optional.of(new Diagnosis(Diagnosis.Kind.ENDLESS_STRING,
				"The string%s is still open after %s.".formatted(where(), Wording.count(place.stringLength(), "byte")),
				"If it has said enough, finish now. A maxLength would end it by itself."));
	}

	/** False while the schema requires the string to be longer. */
	private static boolean mayCloseString(Matcher matcher) {
		byte[] ending = matcher.ending().bytes();
		return IntStream.range(0, Math.min(ending.length, LONGEST_CHARACTER)).anyMatch((at) -> ending[at] == '"');
	}

	private Optional<Diagnosis> endlessArray() {
		return matcher()
			.flatMap((matcher) -> matcher.openContainers()
				.stream()
				.filter((open) -> open.isArray() && open.count() >= LONG_ARRAY_ITEMS && !needsMoreItems(open, matcher))
				.findFirst())
			.map((array) -> new Diagnosis(Diagnosis.Kind.ENDLESS_ARRAY,
					"The array at %s is still open after %s.".formatted(Wording.place(array.pointer()),
							Wording.count(array.count(), "item")),
					"A long array is never cut. If it has enough, finish now. A maxItems would end it by itself."));
	}

	private static boolean needsMoreItems(OpenContainer array, Matcher matcher) {
		String next = array.pointer() + "/" + (array.count() + 1) + "/";
		return matcher.ending().placeholders().stream().anyMatch((value) -> (value.pointer() + "/").startsWith(next));
	}

	private Optional<Matcher> matcher() {
		return Optional.ofNullable(this.progress.place()).flatMap(Place::matcher);
	}

	private String where() {
		return matcher().map((matcher) -> " at " + Wording.place(matcher.pointer())).orElse("");
	}

	private List<Token> last(int count) {
		return this.tokens.subList(Math.max(0, this.tokens.size() - count), this.tokens.size());
	}

	private byte[] bytes(Token token) {
		return this.vocabulary.bytes(token.id());
	}

}
