package dev.formwork.grammar;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaException;
import dev.formwork.trie.TokenBits;
import org.jspecify.annotations.Nullable;

import static dev.formwork.grammar.ParseState.requireLive;

/**
 * A matcher over {@link ParseState}s, which holds little more than the present one.
 * <p>
 * It runs on the thread that all requests share, and a hostile schema can make a state
 * costly in ways that the compiler cannot foresee. So each call gets a {@link WorkBudget}
 * of its own.
 */
final class StateMatcher implements Matcher {

	/** More forced bytes than this are returned in parts. */
	private static final int MAX_FORCED = 1024;

	private static final int NO_BYTE = -1;

	private static final int SEVERAL_BYTES = -2;

	/** Far more than a real schema needs, even before any part of its masks is cached. */
	private static final Duration TIME_PER_CALL = Duration.ofMillis(500);

	private static final long STEPS_PER_CALL = 50_000_000;

	/** After an ending has been too much work, none is tried for so many bytes. */
	private static final int BYTES_BEFORE_RETRYING_ENDING = 4096;

	private final TokenIndex index;

	private ParseState state;

	private int bytesUntilNextEnding;

	StateMatcher(TokenIndex index, ParseState state) {
		this.index = index;
		this.state = state;
	}

	@Override
	public TokenMask mask() {
		long[] words = new long[index.maskWords()];
		fillMask(words);
		return new TokenMask(words);
	}

	@Override
	public void fillMask(long[] words) {
		bounded(() -> {
			MaskWalk.fill(words, state, index);
			return words;
		});
	}

	@Override
	public void dropNeedlessEscapes(long[] words) {
		bounded(() -> {
			dropEscapes(words);
			return words;
		});
	}

	private void dropEscapes(long[] words) {
		if (state instanceof StringState text && text.partial == JsonChars.READY && !text.escapeIsNeedless()) {
			return;
		}
		int left = TokenBits.count(words);
		for (int token : index.tokensWithBackslash) {
			// Keep the last token: an escape is the only way to write a character whose
			// first byte the vocabulary lacks.
			if (left > 1 && TokenBits.contains(words, token) && opensNeedlessEscape(token)) {
				TokenBits.remove(words, token);
				left--;
			}
		}
	}

	private boolean opensNeedlessEscape(int token) {
		ParseState at = state;
		for (byte b : index.vocabulary.bytes(token)) {
			if (b == '\\' && at instanceof StringState string && string.escapeIsNeedless()) {
				return true;
			}
			at = requireLive(at.step(b & 0xFF));
		}
		return false;
	}

	@Override
	public boolean advance(int token) {
		return index.vocabulary.isText(token) && advance(index.vocabulary.bytes(token));
	}

	@Override
	public boolean advance(byte[] bytes) {
		return bounded(() -> {
			ParseState next = state.step(bytes);
			if (next != null) {
				state = next;
				bytesUntilNextEnding = Math.max(0, bytesUntilNextEnding - bytes.length);
			}
			return next != null;
		});
	}

	@Override
	public boolean canEnd() {
		return state.canEnd();
	}

	@Override
	public boolean isFinished() {
		return state instanceof DocumentEnd || (state.canEnd() && bounded(() -> onlyByte(state) == NO_BYTE));
	}

	@Override
	public byte[] forcedBytes() {
		return bounded(this::findForcedBytes);
	}

	private byte[] findForcedBytes() {
		ByteArrayOutputStream forced = new ByteArrayOutputStream();
		for (ParseState at = state; !at.canEnd() && forced.size() < MAX_FORCED;) {
			int b = onlyByte(at);
			if (b < 0) {
				break;
			}
			forced.write(b);
			at = requireLive(at.step(b));
		}
		return forced.toByteArray();
	}

	private static int onlyByte(ParseState state) {
		int only = NO_BYTE;
		for (int b = '\t'; b <= 0xFF; b++) {
			if (state.step(b) != null
					&& !(b == '\\' && state instanceof StringState string && string.escapeIsNeedless())) {
				if (only != NO_BYTE) {
					return SEVERAL_BYTES;
				}
				only = b;
			}
		}
		return only;
	}

	@Override
	public int endingLength() {
		if (bytesUntilNextEnding > 0) {
			return Integer.MAX_VALUE;
		}
		try {
			return EndingPart.lengthOf(endingInParts());
		}
		catch (SchemaException tooMuchWork) {
			bytesUntilNextEnding = BYTES_BEFORE_RETRYING_ENDING;
			return Integer.MAX_VALUE;
		}
	}

	@Override
	public Ending ending() {
		Ending ending = state.ending;
		if (ending == null) {
			ending = bounded(() -> EndingWriter.endingFrom(state));
			state.ending = ending;
		}
		return ending;
	}

	@Override
	public EndingPart endingInParts() {
		ParseState start = EndingWriter.withoutWhitespace(state);
		EndingPart parts = start.endingInParts;
		if (parts == null) {
			parts = bounded(() -> EndingWriter.partsFrom(start));
			start.endingInParts = parts;
		}
		return parts;
	}

	@Override
	public @Nullable Cap reachedCap() {
		return state.reachedCap();
	}

	@Override
	public boolean needsExponent() {
		return state instanceof NumberState number && bounded(number::needsExponent);
	}

	@Override
	public String pointer() {
		return state.pointer();
	}

	@Override
	public List<OpenContainer> openContainers() {
		return bounded(this::findOpenContainers);
	}

	private List<OpenContainer> findOpenContainers() {
		List<OpenContainer> open = new ArrayList<>();
		ValueStart inner = state.valueStart();
		for (ContainerState container = state.container(); container != null; container = container.valueStart.parent) {
			open.add(container.describe((inner == null || inner.equals(container.valueStart)) ? null : inner.key));
			inner = container.valueStart;
		}
		return open.reversed();
	}

	@Override
	public List<String> schemaPointers() {
		ValueStart valueStart = state.valueStart();
		return (valueStart == null) ? List.of()
				: valueStart.rules().stream().flatMap((rule) -> rule.schemaPointers.stream()).distinct().toList();
	}

	@Override
	public List<String> listedValues(int most) {
		return bounded(() -> ListedValues.at(state.valueStart(), most));
	}

	@Override
	public String expected() {
		return bounded(state::expected);
	}

	@Override
	public Matcher copy() {
		StateMatcher copy = new StateMatcher(index, state);
		copy.bytesUntilNextEnding = bytesUntilNextEnding;
		return copy;
	}

	private static <T> T bounded(Supplier<T> call) {
		try {
			return WorkBudget.timed(STEPS_PER_CALL, TIME_PER_CALL).run(call);
		}
		catch (WorkBudget.ExhaustedException | StackOverflowError ex) {
			throw tooComplex();
		}
	}

	static SchemaException tooComplex() {
		return new SchemaException(SchemaException.Kind.TOO_COMPLEX, "", "",
				"following it through this document takes more work than one token is allowed");
	}

}
